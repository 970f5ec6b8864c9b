import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readJsonIfAny } from '../../lib/files.ts';
import { hasEnded } from '../../model/tools.ts';
import { blocksOf } from '../tools/content.ts';
import { asFields, asText, type Fields } from '../tools/fields.ts';
import { TranscriptDecoder } from './decoder.ts';
import type { TranscriptEntry } from './entries.ts';
import { companionFolder } from './locations.ts';
import type { TranscriptRecord } from './records.ts';
import { TranscriptTail } from './tail.ts';

interface Subagent {
  id: string;
  tail: TranscriptTail;
  /** Unknown until the subagent's description or its call's result has been written. */
  parentId?: string;
  decoder?: TranscriptDecoder;
}

/** The subagents of one transcript, each of which has a transcript of its own. Only their tool calls are shown. */
export class Subagents {
  readonly #folder: string;
  readonly #cwd: string;
  readonly #followed = new Map<string, Subagent>();
  readonly #pastBytes = new Map<string, number>();

  constructor(transcriptPath: string, cwd: string) {
    this.#folder = join(companionFolder(transcriptPath), 'subagents');
    this.#cwd = cwd;
  }

  /** Leaves out what has been written so far, as Claude can wake a subagent of an earlier run. */
  skipPast(): void {
    for (const path of namesIn(this.#folder).map((name) => join(this.#folder, name))) {
      this.#pastBytes.set(path, statSync(path, { throwIfNoEntry: false })?.size ?? 0);
    }
  }

  /** The file that a subagent writes. */
  pathOf(agentId: string, extension = 'jsonl'): string {
    return join(this.#folder, `agent-${encodeURIComponent(agentId)}.${extension}`);
  }

  nameOf(agentId: string): string | undefined {
    const { description, agentType } = this.#description(agentId);
    return asText(description) || asText(agentType) || undefined;
  }

  follow(id: string, parentId?: string): void {
    const path = this.pathOf(id);
    const subagent = this.#followed.get(id) ?? { id, tail: new TranscriptTail(path, this.#pastBytes.get(path)) };
    subagent.parentId ||= parentId;
    this.#followed.set(id, subagent);
  }

  /** Decodes a record, with all that a subagent did coming before the end of the call that started it. */
  *decode(record: TranscriptRecord, decoder: TranscriptDecoder): Generator<TranscriptEntry> {
    const agentId = asText(asFields(record.toolUseResult).agentId);
    if (/^[\w-]+$/.test(agentId)) {
      this.follow(agentId, asText(blocksOf(asFields(record.message).content)[0]?.tool_use_id));
    }
    yield* this.withCallsOfEnded(decoder.decode(record));
  }

  *withCallsOfEnded(entries: TranscriptEntry[]): Generator<TranscriptEntry> {
    for (const entry of entries) {
      if (entry.type === 'tool' && hasEnded(entry.call)) {
        for (const subagent of this.#followed.values()) {
          if (subagent.parentId !== entry.call.id) continue;
          yield* this.#read(subagent);
          yield* subagent.decoder?.end() ?? [];
        }
      }
      yield entry;
    }
  }

  /** The news of every subagent whose parent call `isShown`. */
  *read(isShown: (callId: string) => boolean): Generator<TranscriptEntry> {
    for (const subagent of this.#followed.values()) {
      subagent.parentId ||= asText(this.#description(subagent.id).toolUseId);
      const isFromPast = this.#pastBytes.has(this.pathOf(subagent.id));
      if (!subagent.parentId || isFromPast || isShown(subagent.parentId)) yield* this.#read(subagent);
    }
  }

  *#read(subagent: Subagent): Generator<TranscriptEntry> {
    for (const record of subagent.tail.read()) {
      // The description comes before the first reply, but may come after the prompt.
      if (!subagent.decoder && record.type !== 'assistant') continue;
      subagent.decoder ??= new TranscriptDecoder(this.#cwd, subagent.parentId);
      for (const entry of this.decode(record, subagent.decoder)) if (entry.type === 'tool') yield entry;
    }
  }

  #description(agentId: string): Fields {
    return asFields(readJsonIfAny(this.pathOf(agentId, 'meta.json')));
  }
}
