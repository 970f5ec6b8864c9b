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
  /** Only this much of the file. Its open calls are then left open, as the rest may end them. */
  bytes?: number;
}

/** A transcript's live branch as the user lived it. Reads the file twice, so as never to hold it in memory. */
export async function* replayTranscript(path: string, options: ReplayOptions): AsyncGenerator<ConversationEvent> {
  // A compaction is written before the command that asked for it.
  let compaction: ConversationEvent | undefined;
  for await (const event of inFileOrder(path, options)) {
    const isItsCommand = event.type === 'user' && /^\/compact( |$)/.test(event.text);
    if (compaction && !isItsCommand) yield compaction;
    if (event.type !== 'compaction') yield event;
    if (compaction && isItsCommand) yield compaction;
    compaction = event.type === 'compaction' ? event : undefined;
  }
  if (compaction) yield compaction;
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
  yield* asEvents(bytes === undefined ? subagents.expand(decoder.end()) : subagents.read(() => true));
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
      case 'text':
        // Claude Code hides these tags, which mark what the model took from its memory files.
        yield { ...entry, text: entry.text.replace(/<\/?cc-memory\b[^<>]*>/g, '') };
        break;
      case 'api-error':
        yield { type: 'notice', level: 'error', text: entry.message };
        break;
      case 'interrupted':
        yield { type: 'notice', level: 'info', text: 'Interrupted.' };
        break;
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
