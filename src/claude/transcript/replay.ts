import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConversationEvent } from '../../model/events.ts';
import { BranchFinder } from './branch.ts';
import { TranscriptDecoder } from './decoder.ts';
import type { TranscriptEntry } from './entries.ts';
import { type Line, readLines } from './lines.ts';
import { parseRecord } from './records.ts';
import { Subagents } from './subagents.ts';

/** After this much parsing, some 10 ms, the rest of the process gets a turn. */
const BYTES_PER_TURN = 1024 * 1024;

export interface ReplayOptions {
  cwd: string;
  /** Only this much of the file, which must end between turns: a call that is open there counts as lost. */
  bytes?: number;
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
  // Tandem works this picker itself to change the model, and those are not the user's words.
  if (first.type === 'user' && first.text === '/model' && second.type === 'text') {
    return [{ type: 'notice', level: 'info', text: second.text }];
  }
  return undefined;
}

async function* inFileOrder(path: string, { cwd, bytes }: ReplayOptions): AsyncGenerator<ConversationEvent> {
  const live = await findLiveBranch(path, bytes);
  const decoder = new TranscriptDecoder(cwd);
  const subagents = new Subagents(path, cwd);
  let next = 0;
  for (const line of readLines(path, { to: live.at(-1) ?? 0 })) {
    if (isTimeToPause(line)) await nextTurn();
    if (line.end !== live[next]) continue;
    next++;
    for (const event of asEvents(subagents.decode(parseRecord(line.bytes) ?? {}, decoder))) yield event;
  }
  yield* asEvents(subagents.expand(decoder.end()));
}

/** Where each line of the live branch ends. */
async function findLiveBranch(path: string, to: number | undefined): Promise<number[]> {
  const branches = new BranchFinder();
  for (const line of readLines(path, { to })) {
    if (isTimeToPause(line)) await nextTurn();
    const record = parseRecord(line.bytes);
    if (record && !record.isSidechain) branches.add(record, line.end);
  }
  return branches.livePlaces();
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
      case 'turn-over':
      case 'command-over':
      case 'task-ended':
      case 'title':
      case 'context-used':
        break;
      default:
        yield entry;
    }
  }
}
