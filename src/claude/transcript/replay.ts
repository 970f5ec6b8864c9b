import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConversationEvent } from '../../model/events.ts';
import { BranchFinder } from './branch.ts';
import { TranscriptDecoder } from './decode/decoder.ts';
import type { TranscriptEntry } from './decode/entries.ts';
import { type Line, readLines } from './file/lines.ts';
import { Opening } from './file/opening.ts';
import { parseRecord, type TranscriptRecord } from './file/records.ts';
import { Subagents } from './subagents.ts';

/** After this much parsing, some 10 ms, the rest of the process gets a turn. */
const BYTES_PER_TURN = 1024 * 1024;

export interface ReplayOptions {
  cwd: string;
  /** Only this much of the file, which must end between turns: a call that is open there counts as lost. */
  bytes?: number;
}

interface PlacedRecord {
  record: TranscriptRecord;
  /** Where its line ends. */
  end: number;
}

/** A transcript's live branch as the user lived it. Reads the file twice, so as never to hold it in memory. */
export async function* replayTranscript(path: string, options: ReplayOptions): AsyncGenerator<ConversationEvent> {
  let held: ConversationEvent | undefined;
  for await (const event of inFileOrder(path, options)) {
    const pair = held && retold(held, event);
    if (pair) yield* pair;
    else if (held) yield held;
    held = pair ? undefined : event;
  }
  if (held) yield held;
}

/** What the user saw, where two events in a row are recorded otherwise. */
function retold(first: ConversationEvent, second: ConversationEvent): ConversationEvent[] | undefined {
  // A compaction is written before the command that asked for it.
  if (first.type === 'compaction' && second.type === 'user' && /^\/compact( |$)/.test(second.text))
    return [second, first];
  return undefined;
}

async function* inFileOrder(path: string, { cwd, bytes }: ReplayOptions): AsyncGenerator<ConversationEvent> {
  const live = await findLiveBranch(path, bytes);
  const decoder = new TranscriptDecoder(cwd);
  const subagents = new Subagents(path, cwd);
  let next = 0;
  const isLive = (end: number): boolean => {
    while ((live[next] ?? end) < end) next++;
    return live[next] === end;
  };
  for await (const { record } of recordsOf(path, live.at(-1) ?? 0, isLive)) {
    if (record.type === 'user') for (const event of asEvents(subagents.teammatesUpTo(record))) yield event;
    for (const event of asEvents(subagents.decode(record, decoder))) yield event;
  }
  yield* asEvents(subagents.end(decoder));
}

/** Where each line of the live branch ends, in the order of the file. */
async function findLiveBranch(path: string, to: number | undefined): Promise<number[]> {
  const branches = new BranchFinder();
  for await (const { record, end } of recordsOf(path, to, () => true)) branches.add(record, end);
  return branches.livePlaces().sort((a, b) => a - b);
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
      case 'lagging':
      case 'queued':
      case 'turn-over':
      case 'command-over':
      case 'command-unknown':
      case 'task-over':
      case 'task-ended':
      case 'self-started':
      case 'title':
      case 'context-used':
        break;
      default:
        yield entry;
    }
  }
}
