import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConversationEvent } from '../../model/events.ts';
import { BranchFinder } from './branch.ts';
import { TranscriptDecoder } from './decoder.ts';
import type { TranscriptEntry } from './entries.ts';
import { type Line, readLines } from './lines.ts';
import { parseRecord } from './records.ts';
import { Subagents } from './subagents.ts';

/** About 20 ms of parsing, after which the rest of the process gets a turn. */
const BYTES_PER_TURN = 4 * 1024 * 1024;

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
  const { live, length } = await findLiveBranch(path, bytes);
  const decoder = new TranscriptDecoder(cwd);
  const subagents = new Subagents(path, cwd);
  for await (const line of pacedLines(path, length)) {
    const record = live.has(line.end) ? parseRecord(line.bytes) : undefined;
    if (record) yield* asEvents(subagents.decode(record, decoder));
  }
  yield* asEvents(bytes === undefined ? subagents.expand(decoder.end()) : subagents.read(() => true));
}

async function findLiveBranch(path: string, bytes?: number): Promise<{ live: Set<number>; length: number }> {
  const branches = new BranchFinder();
  let length = 0;
  for await (const line of pacedLines(path, bytes)) {
    const record = parseRecord(line.bytes);
    if (record && !record.isSidechain) branches.add(record, line.end);
    length = line.end;
  }
  return { live: branches.livePlaces(), length };
}

async function* pacedLines(path: string, to: number | undefined): AsyncGenerator<Line> {
  let pausedAt = 0;
  for (const line of readLines(path, { to })) {
    yield line;
    if (line.end - pausedAt < BYTES_PER_TURN) continue;
    pausedAt = line.end;
    await nextTurn();
  }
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
