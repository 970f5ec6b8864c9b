import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asFields, asText, type Fields } from '../../../lib/fields.ts';
import { namesIn, readJsonIfAny } from '../../../lib/files.ts';
import { readLines } from './lines.ts';
import { companionFolder } from './locations.ts';
import { parseJsonLine } from './records.ts';

const TRANSCRIPT_NAME = /^agent-(.+)\.jsonl$/;

/** Where a subagent's files are. `runId` is set for an agent of a workflow, which has a folder for each run. */
export interface SubagentPlace {
  id: string;
  runId?: string;
}

/** The files that Claude Code keeps of one transcript's subagents. */
export class SubagentFiles {
  readonly #folder: string;

  constructor(transcriptPath: string) {
    this.#folder = join(companionFolder(transcriptPath), 'subagents');
  }

  transcriptOf(place: SubagentPlace): string {
    return this.#pathOf(place, 'jsonl');
  }

  descriptionOf(place: SubagentPlace): Fields {
    return asFields(readJsonIfAny(this.#pathOf(place, 'meta.json')));
  }

  /** A hook names a subagent but not its run, and can come before its first file. */
  find(id: string): SubagentPlace | undefined {
    return this.#runs()
      .map((runId) => ({ id, runId }))
      .find((place) => existsSync(this.#pathOf(place, 'meta.json')) || existsSync(this.transcriptOf(place)));
  }

  all(): SubagentPlace[] {
    return this.#runs().flatMap((runId) =>
      namesIn(this.#folderOf(runId)).flatMap((name) => {
        const id = TRANSCRIPT_NAME.exec(name)?.[1];
        return id ? [{ id, runId }] : [];
      }),
    );
  }

  /** A workflow's agents in the order that they started, which only its journal tells. */
  agentsOf(runId: string): SubagentPlace[] {
    const places: SubagentPlace[] = [];
    for (const { bytes } of readLines(join(this.#folderOf(runId), 'journal.jsonl'))) {
      const { type, agentId } = parseJsonLine(bytes) ?? {};
      if (type === 'started' && asText(agentId)) places.push({ id: asText(agentId), runId });
    }
    return places;
  }

  #runs(): (string | undefined)[] {
    return [undefined, ...namesIn(join(this.#folder, 'workflows'))];
  }

  #folderOf(runId: string | undefined): string {
    return runId ? join(this.#folder, 'workflows', asFileName(runId)) : this.#folder;
  }

  #pathOf({ id, runId }: SubagentPlace, extension: string): string {
    return join(this.#folderOf(runId), `agent-${asFileName(id)}.${extension}`);
  }
}

function asFileName(id: string): string {
  return id.replace(/[/\0]|^\./g, '-').slice(0, 200);
}
