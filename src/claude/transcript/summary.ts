import { asFields, asText } from '../../lib/fields.ts';
import { parseJsonIfAny, sizeOf } from '../../lib/files.ts';
import { oneLine } from '../../lib/text.ts';
import { MAX_TITLE_CHARACTERS, Titles } from './decode/titles.ts';
import { utteranceOf } from './decode/user-words.ts';
import { bytesBefore, type Line, readLines } from './file/lines.ts';
import { parseRecord } from './file/records.ts';

/** Claude Code writes the title and the mode again as a transcript grows, so that they are always this near the end. */
const END_BYTES = 256 * 1024;
const MOVE = /^\{"type":"(relocated|worktree-state)"/;
const MOVE_HEAD_BYTES = 24;
/** It is among the last fields of a record, which is too long to parse for a list. */
const BRANCH = /,"gitBranch":"([^"\\]+)"/;
const BRANCH_REACH = 400;

export interface TranscriptSummary {
  /** The folder that the conversation began in. */
  cwd: string;
  /** The folder that it was last in, if it has moved. */
  movedTo?: string;
  /** That is a worktree which Claude has entered, and goes back into by itself. */
  isInWorktree?: boolean;
  /** The Git branch of its last message. */
  branch?: string;
  /** The one that the user gave. */
  name?: string;
  /** Its name, or else its first prompt. */
  title: string;
  /** Whether more has happened than built-in commands. */
  prompted: boolean;
  /** The Claude id of the conversation that it began as a copy of, with `/branch`. */
  branchOf?: string;
}

/** Reads only the two ends of a transcript. `undefined` if it has no message, and so cannot be resumed. */
export function summarize(path: string): TranscriptSummary | undefined {
  const titles = new Titles();
  const opening = readOpening(path, titles);
  if (!opening) return undefined;
  let movedTo: string | undefined;
  let isInWorktree = false;
  let branch: string | undefined;
  for (const { bytes } of readEnd(path)) {
    if (bytes.includes('-title"')) titles.changedBy(parseRecord(bytes) ?? {});
    branch = BRANCH.exec(bytes.subarray(-BRANCH_REACH).toString())?.[1] ?? branch;
    if (!MOVE.test(bytes.toString('latin1', 0, MOVE_HEAD_BYTES))) continue;
    const { relocatedCwd, worktreeSession } = asFields(parseJsonIfAny(bytes.toString()));
    const worktree = asText(asFields(worktreeSession).worktreePath);
    if (!relocatedCwd) isInWorktree = worktree !== '';
    movedTo = asText(relocatedCwd) || worktree || movedTo;
  }
  const title = titles.current || oneLine(opening.title, MAX_TITLE_CHARACTERS);
  return {
    ...opening,
    movedTo,
    isInWorktree,
    branch: branch === 'HEAD' ? undefined : branch,
    name: titles.given,
    title,
  };
}

/** Tells in a fraction of the time of `summarize` that a conversation has no name. */
export function mayBeNamed(path: string): boolean {
  return bytesBefore(path, sizeOf(path), END_BYTES).includes('"custom-title"');
}

function readEnd(path: string): Iterable<Line> {
  return readLines(path, { from: Math.max(0, sizeOf(path) - END_BYTES) });
}

function readOpening(path: string, titles: Titles): TranscriptSummary | undefined {
  let cwd = '';
  let branchOf: string | undefined;
  let command: string | undefined;
  for (const { bytes } of readLines(path)) {
    const record = parseRecord(bytes);
    if (!record || record.isSidechain) continue;
    titles.changedBy(record);
    cwd ||= asText(record.cwd);
    branchOf ||= asText(asFields(record.forkedFrom).sessionId) || undefined;
    const said = utteranceOf(record);
    if (said?.type === 'command') command = said.text;
    if (said?.type === 'words') return { cwd, title: said.text || 'Image', prompted: true, branchOf };
    if (record.type === 'assistant') return { cwd, title: command ?? '', prompted: true, branchOf };
  }
  return command === undefined ? undefined : { cwd, title: command, prompted: false };
}
