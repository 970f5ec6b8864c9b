import { asFields, asText } from '../../lib/fields.ts';
import { blocksOf, bounded } from '../tools/content.ts';
import { roleOf } from '../tools/tools.ts';
import { TranscriptDecoder } from './decode/decoder.ts';
import type { TranscriptEntry } from './decode/entries.ts';
import { type TranscriptRecord, timeOf } from './file/records.ts';
import type { SubagentPlace } from './file/subagent-files.ts';
import type { TranscriptTail } from './file/tail.ts';

/** Whether a record must stay unread for now, as the mod has yet to tell of what led up to it. */
export type IsEarly = (record: TranscriptRecord) => boolean;

/** One subagent, teammate or agent of a workflow, as far as its own transcript has been read. */
export class Subagent {
  readonly place: SubagentPlace;
  readonly tail: TranscriptTail;
  readonly decoder: TranscriptDecoder;
  /** The call that started it, or last resumed it. Empty until that is known. */
  parentId = '';
  /** Whether that call lies in what has been read or skipped, even if its own record was lost. */
  isLaunched = false;
  /** The report that it has given to the hand-back tool in this run. */
  handedBack = '';
  /** Whether the last thing read of it can be its end: its report, as text or handed back. */
  looksComplete = false;
  #words = '';
  #messageId: unknown;

  constructor(place: SubagentPlace, tail: TranscriptTail, cwd: string) {
    this.place = place;
    this.tail = tail;
    this.decoder = new TranscriptDecoder(cwd);
  }

  /** The text of its last message. */
  get words(): string {
    return bounded(this.#words.trim());
  }

  /** Its new records, less those of a run that began after the time `until`. */
  *records(until: number, isEarly: IsEarly): Generator<TranscriptRecord> {
    const isLeft = (next: TranscriptRecord): boolean => {
      if (!isEarly(next)) return isPrompt(next) && timeOf(next) > until;
      this.looksComplete = false;
      return true;
    };
    for (const record of this.tail.read(isLeft)) {
      // A quick call's result can be written between two blocks of its message.
      const { id } = asFields(record.message);
      if (record.type === 'assistant' && id !== this.#messageId) [this.#words, this.#messageId] = ['', id];
      if (isPrompt(record)) this.looksComplete = false;
      yield record;
    }
  }

  /** What viewers get of one of its entries, which is its words and its calls. */
  take(entry: TranscriptEntry): TranscriptEntry[] {
    if (entry.type === 'text') {
      this.looksComplete = true;
      this.#words += `\n\n${entry.text}`;
      const { parentId, place } = this;
      return parentId ? [{ ...entry, type: 'subagent-text', parentId, agentId: place.id }] : [];
    }
    if (entry.type === 'notice') return entry.isHookFailure ? [entry] : [];
    if (entry.type === 'context-used') return [{ type: 'subagent-spent', tokens: entry.spent }];
    if (entry.type !== 'tool')
      return ['lagging', 'task-finished', 'subagent-text', 'subagent-spent'].includes(entry.type) ? [entry] : [];
    const { call } = entry;
    this.looksComplete = roleOf(call.name) === 'hands-back-report';
    if (!this.looksComplete)
      return [call.parentId || !this.parentId ? entry : { type: 'tool', call: { ...call, parentId: this.parentId } }];
    if (call.status === 'pending') this.handedBack = asText(call.input.message);
    return [];
  }
}

function isPrompt({ type, message, isMeta, origin }: TranscriptRecord): boolean {
  if (type !== 'user' || (isMeta && !origin)) return false;
  return blocksOf(asFields(message).content).every((block) => block.type !== 'tool_result');
}
