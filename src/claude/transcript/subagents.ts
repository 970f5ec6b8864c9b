import { join } from 'node:path';
import { asFields, asText, type Fields } from '../../lib/fields.ts';
import { sizeOf } from '../../lib/file-size.ts';
import { namesIn, readJsonIfAny } from '../../lib/files.ts';
import { hasEnded, type ToolCall } from '../../model/tools.ts';
import { blocksOf, bounded, markdown } from '../tools/content.ts';
import { TranscriptDecoder } from './decode/decoder.ts';
import type { TranscriptEntry } from './decode/entries.ts';
import { companionFolder } from './file/locations.ts';
import type { TranscriptRecord } from './file/records.ts';
import { TranscriptTail } from './file/tail.ts';

/** In Auto mode a subagent gives its report to this tool, and its parent's result only points there. */
const HANDBACK_TOOL = 'SubagentHandback';
/** Its parent's file can be written first, and then the rest of its own follows at once. */
const LAST_RECORDS_MS = 150;

interface Subagent {
  id: string;
  tail: TranscriptTail;
  /** The call that started it. Empty until its description or that call's result has been written. */
  parentId: string;
  /** Whether that call lies in what has been read or skipped, even if its own record was lost. */
  isLaunched: boolean;
  decoder?: TranscriptDecoder;
  handedBack?: string;
  /** The text of its last message. */
  words?: string;
  /** Whether its last message has had a result, so that the next one begins anew. */
  hasResult?: boolean;
  /** Whether the last thing read of it can be its end: its report, as text or handed back. */
  looksComplete?: boolean;
}

/** The subagents of one transcript, each of which has a transcript of its own. Only their tool calls are shown. */
export class Subagents {
  #folder: string;
  readonly #cwd: string;
  readonly #isLive: boolean;
  readonly #followed = new Map<string, Subagent>();
  readonly #byParent = new Map<string, Subagent>();
  readonly #pastBytes = new Map<string, number>();

  constructor(transcriptPath: string, cwd: string, isLive = false) {
    this.#isLive = isLive;
    this.#folder = join(companionFolder(transcriptPath), 'subagents');
    this.#cwd = cwd;
  }

  moveTo(transcriptPath: string): void {
    this.#folder = join(companionFolder(transcriptPath), 'subagents');
    for (const { id, tail } of this.#followed.values()) tail.moveTo(this.pathOf(id));
  }

  /** Leaves out what has been written so far, as Claude can wake a subagent of an earlier run. */
  skipPast(): void {
    for (const path of namesIn(this.#folder).map((name) => join(this.#folder, name))) {
      this.#pastBytes.set(path, sizeOf(path));
    }
  }

  pathOf(agentId: string, extension = 'jsonl'): string {
    return join(this.#folder, `agent-${agentId.replace(/[/\0]/g, '-')}.${extension}`);
  }

  nameOf(agentId: string): string | undefined {
    const { description, agentType } = this.#description(agentId);
    return asText(description) || asText(agentType) || undefined;
  }

  wordsOf(agentId: string): string {
    return bounded(this.#followed.get(agentId)?.words?.trim() ?? '');
  }

  follow(agentId: string): void {
    this.#subagent(agentId);
  }

  /** Decodes a record of the parent, with all that a subagent did coming before the end of its call. */
  *decode(record: TranscriptRecord, decoder: TranscriptDecoder): Generator<TranscriptEntry> {
    const agentId = asText(asFields(record.toolUseResult).agentId);
    if (/^[\w-]{1,128}$/.test(agentId)) {
      const subagent = this.#subagent(agentId);
      subagent.isLaunched = true;
      this.#adopt(subagent, asText(blocksOf(asFields(record.message).content)[0]?.tool_use_id));
    }
    // A handed-back report reaches Claude as a message, a whole turn before the notice that the subagent has ended.
    const sender = this.#followed.get(asText(asFields(record.origin).senderTaskId));
    if (sender) yield* this.#read(sender);
    if (sender?.handedBack) yield* this.expand(decoder.completeSubagent(sender.parentId));
    yield* this.expand(decoder.decode(record));
  }

  /** Puts the rest of a subagent's calls before the entry that ends its own. */
  *expand(entries: TranscriptEntry[]): Generator<TranscriptEntry> {
    for (const entry of entries) {
      if (entry.type === 'tool' && hasEnded(entry.call)) yield* this.#end(entry.call);
      else yield entry;
    }
  }

  /** The news of each subagent. One starts before its parent's call is written, and waits until that `isShown`. */
  *read(isShown: (callId: string) => boolean): Generator<TranscriptEntry> {
    for (const subagent of this.#followed.values()) {
      if (!subagent.parentId) this.#adopt(subagent, asText(this.#description(subagent.id).toolUseId));
      if (subagent.isLaunched || !subagent.parentId || isShown(subagent.parentId)) yield* this.#read(subagent);
    }
  }

  *#end(call: ToolCall): Generator<TranscriptEntry> {
    const subagent = this.#byParent.get(call.id);
    this.#byParent.delete(call.id);
    if (subagent) {
      yield* this.#read(subagent);
      const giveUpAt = performance.now() + LAST_RECORDS_MS;
      while (this.#isLive && call.status === 'completed' && !subagent.looksComplete && performance.now() < giveUpAt) {
        yield { type: 'lagging' };
        yield* this.#read(subagent);
      }
      yield* this.expand(subagent.decoder?.end() ?? []);
    }
    const report = subagent?.handedBack;
    yield { type: 'tool', call: report ? { ...call, result: markdown(bounded(report)) } : call };
  }

  *#read(subagent: Subagent): Generator<TranscriptEntry> {
    for (const record of subagent.tail.read()) {
      // The description that names the parent comes before the first reply, but may come after the prompt.
      if (!subagent.decoder && record.type !== 'assistant') continue;
      if (record.type === 'assistant' && subagent.hasResult) [subagent.words, subagent.hasResult] = ['', false];
      subagent.hasResult ||= record.type === 'user';
      subagent.decoder ??= new TranscriptDecoder(this.#cwd, subagent.parentId);
      for (const entry of this.decode(record, subagent.decoder)) {
        if (entry.type === 'text') {
          subagent.looksComplete = true;
          subagent.words = `${subagent.words ?? ''}\n\n${entry.text}`;
        }
        if (entry.type === 'lagging') yield entry;
        if (entry.type !== 'tool') continue;
        subagent.looksComplete = entry.call.name === HANDBACK_TOOL;
        if (entry.call.name === HANDBACK_TOOL) subagent.handedBack = asText(entry.call.input.message);
        else yield entry;
      }
    }
  }

  #subagent(id: string): Subagent {
    const path = this.pathOf(id);
    const past = this.#pastBytes.get(path);
    const known = this.#followed.get(id);
    const subagent = known ?? {
      id,
      tail: new TranscriptTail(path, past),
      parentId: '',
      isLaunched: past !== undefined,
    };
    this.#followed.set(id, subagent);
    return subagent;
  }

  #adopt(subagent: Subagent, parentId: string): void {
    if (subagent.parentId || !parentId) return;
    subagent.parentId = parentId;
    this.#byParent.set(parentId, subagent);
  }

  #description(agentId: string): Fields {
    return asFields(readJsonIfAny(this.pathOf(agentId, 'meta.json')));
  }
}
