import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConversationEvent } from '../../model/events.ts';
import { hasEnded } from '../../model/tools.ts';
import { BranchFinder } from './branch.ts';
import { TranscriptDecoder } from './decode/decoder.ts';
import type { TranscriptEntry } from './decode/entries.ts';
import { utteranceOf } from './decode/user-words.ts';
import { type Line, readLines } from './file/lines.ts';
import { Opening } from './file/opening.ts';
import { parseRecord, type TranscriptRecord, timeOf } from './file/records.ts';
import { Subagents } from './subagents.ts';

/** After this much parsing, some 10 ms, the rest of the process gets a turn. */
const BYTES_PER_TURN = 1024 * 1024;

export interface ReplayOptions {
  cwd: string;
  /** Only this much of the file, which must end between turns: a call that is open there counts as lost. */
  bytes?: number;
  /** The calls that are open there, and are not lost. */
  running?: string[];
  /** When the file was that long. What subagents have written since is left out. */
  time?: number;
}

/** When what follows was recorded. With `isForgotten`, turns began then that a rewind has taken back. */
export interface Moment {
  type: 'moment';
  time: number;
  isForgotten: boolean;
}

interface PlacedRecord {
  record: TranscriptRecord;
  /** Where its line ends. */
  end: number;
}

interface PromptLine {
  end: number;
  time: number;
}

/** A transcript's live branch as the user lived it. Reads the file twice, so as never to hold it in memory. */
export async function* replayTranscript(
  path: string,
  { cwd, bytes, running = [], time }: ReplayOptions,
): AsyncGenerator<ConversationEvent | Moment> {
  const { live, forgotten } = await findLiveBranch(path, bytes);
  const decoder = new TranscriptDecoder(cwd);
  const subagents = new Subagents(path, cwd, undefined, time);
  let next = 0;
  const isLive = (end: number): boolean => {
    while ((live[next] ?? end) < end) next++;
    return live[next] === end;
  };
  for await (const { record, end } of recordsOf(path, live.at(-1) ?? 0, isLive)) {
    while ((forgotten[0]?.end ?? end) < end)
      yield { type: 'moment', time: forgotten.shift()?.time ?? 0, isForgotten: true };
    if (record.timestamp) yield { type: 'moment', time: timeOf(record), isForgotten: false };
    if (record.type === 'user') for (const event of asEvents(subagents.teammatesUpTo(record))) yield event;
    for (const event of asEvents(subagents.decode(record, decoder))) yield event;
  }
  for (const event of asEvents(subagents.end(decoder)))
    if (event.type !== 'tool' || !hasEnded(event.call) || !running.includes(event.call.id)) yield event;
}

/** Where each line of the live branch ends, and the prompts that are not on it, both in the order of the file. */
async function findLiveBranch(path: string, to?: number): Promise<{ live: number[]; forgotten: PromptLine[] }> {
  const branches = new BranchFinder();
  const prompts = new Map<number, PromptLine>();
  for await (const { record, end } of recordsOf(path, to, () => true)) {
    branches.add(record, end);
    if (record.type === 'user' && utteranceOf(record)?.type === 'words')
      prompts.set(end, { end, time: timeOf(record) });
  }
  const live = branches.livePlaces().sort((a, b) => a - b);
  for (const end of live) prompts.delete(end);
  return { live, forgotten: [...prompts.values()] };
}

async function* recordsOf(
  path: string,
  to: number | undefined,
  isWanted: (end: number) => boolean,
): AsyncGenerator<PlacedRecord> {
  const opening = new Opening<PlacedRecord>();
  for (const line of readLines(path, { to })) {
    if (isTimeToPause(line)) await nextTurn();
    const record = isWanted(line.end) ? parseRecord(line.bytes) : undefined;
    if (record && !record.isSidechain) for (const item of opening.add({ record, end: line.end })) yield item;
  }
  yield* opening.release();
}

function isTimeToPause({ bytes, end }: Line): boolean {
  return end % BYTES_PER_TURN <= bytes.length;
}

function* asEvents(entries: Iterable<TranscriptEntry>): Generator<ConversationEvent> {
  for (const entry of entries) {
    switch (entry.type) {
      case 'api-error':
        yield { type: 'notice', level: 'error', text: entry.message };
        break;
      case 'interrupted':
        yield { type: 'notice', level: 'info', text: 'Interrupted.' };
        break;
      case 'printed':
        yield { ...entry, type: 'text' };
        break;
      case 'user':
      case 'text':
      case 'thought':
      case 'subagent-text':
      case 'tool':
      case 'tasks':
      case 'notice':
      case 'compaction':
        yield entry;
    }
  }
}
