import { asCount, asFields, asText, type Fields } from '../../lib/fields.ts';
import { parseJsonIfAny, sizeOf } from '../../lib/files.ts';
import { oneLine } from '../../lib/text.ts';
import { type Choices, isMode } from '../../model/session.ts';
import type { Spent } from '../../model/tokens.ts';
import { MAX_TITLE_CHARACTERS, Titles } from './decode/titles.ts';
import { utteranceOf } from './decode/user-words.ts';
import { bytesBefore, type Line, readLines } from './file/lines.ts';
import { parseRecord } from './file/records.ts';

/** Claude Code writes the title and the mode again as a transcript grows, so that they are always this near the end. */
const END_BYTES = 256 * 1024;
const STATE_RECORD = /^\{"type":"(relocated|worktree-state|cost-state)"/;
const HEAD_BYTES = 24;
/** The branch is among the last fields of a record, which is too long to parse for a list. */
const BRANCH = /,"gitBranch":"([^"\\]+)"/;
const BRANCH_REACH = 400;

export interface Worktree {
  path: string;
  branch?: string;
}

export interface TranscriptSummary {
  /** The folder that the conversation began in. */
  cwd: string;
  /** The folder that it was last in, if it has moved. */
  movedTo?: string;
  /** `movedTo` is a worktree which Claude has entered, and goes back into by itself. */
  isInWorktree?: boolean;
  /** The last worktree that Claude Code made for it, which may be gone. */
  worktree?: Worktree;
  /** As Claude Code wrote it down at its last orderly exit. */
  spent?: Spent;
  /** The Git branch of its last message. */
  branch?: string;
  /** The name that the user gave. */
  name?: string;
  /** Its name, or else its first prompt. */
  title: string;
  /** Whether more has happened than built-in commands. */
  prompted: boolean;
  /** The Claude id of the conversation that it began as a copy of, with `/branch`. */
  branchOf?: string;
}

export interface LastChoices extends Choices {
  /** When the reply with that model and effort was written, in milliseconds since the epoch. */
  repliedAt?: number;
}

/** Reads only the two ends of a transcript. `undefined` if it has no message, and so cannot be resumed. */
export function summarize(path: string): TranscriptSummary | undefined {
  const titles = new Titles();
  const opening = readOpening(path, titles);
  if (!opening) return undefined;
  let movedTo: string | undefined;
  let isInWorktree = false;
  let worktree: Worktree | undefined;
  let spent: Spent | undefined;
  let branch: string | undefined;
  for (const { bytes } of readEnd(path)) {
    if (bytes.includes('-title"')) titles.changedBy(parseRecord(bytes) ?? {});
    branch = BRANCH.exec(bytes.subarray(-BRANCH_REACH).toString())?.[1] ?? branch;
    if (!STATE_RECORD.test(bytes.toString('latin1', 0, HEAD_BYTES))) continue;
    const record = asFields(parseJsonIfAny(bytes.toString()));
    if (record.type === 'cost-state') spent = spentIn(record);
    else if (record.type === 'relocated') movedTo = asText(record.relocatedCwd) || movedTo;
    else {
      const { worktreePath, worktreeBranch, enteredExisting } = asFields(record.worktreeSession);
      const path = asText(worktreePath);
      isInWorktree = path !== '';
      movedTo = path || movedTo;
      if (path && !enteredExisting) worktree = { path, branch: asText(worktreeBranch) || undefined };
    }
  }
  const title = titles.current || oneLine(opening.title, MAX_TITLE_CHARACTERS);
  return {
    ...opening,
    movedTo,
    isInWorktree,
    worktree,
    spent,
    branch: branch === 'HEAD' ? undefined : branch,
    name: titles.given,
    title,
  };
}

/** Tells in a fraction of the time of `summarize` that a conversation has no name. */
export function mayBeNamed(path: string): boolean {
  return bytesBefore(path, sizeOf(path), END_BYTES).includes('"custom-title"');
}

function spentIn({ totalCostUSD, modelUsage }: Fields): Spent {
  const counts = Object.values(asFields(modelUsage))
    .map(asFields)
    .flatMap((use) => [use.inputTokens, use.outputTokens, use.cacheReadInputTokens, use.cacheCreationInputTokens]);
  const tokens = counts.reduce((sum: number, count) => sum + (asCount(count) ?? 0), 0);
  return { costUsd: typeof totalCostUSD === 'number' ? totalCostUSD : undefined, tokens };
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

/** The mode, the model and the effort that the conversation was last in, as far as its end tells. */
export function lastChoices(path: string): LastChoices {
  const choices: LastChoices = {};
  for (const { bytes } of readLines(path, { from: Math.max(0, sizeOf(path) - END_BYTES) })) {
    const record = asFields(parseJsonIfAny(bytes.toString()));
    if (record.isSidechain) continue;
    if (isMode(record.permissionMode)) choices.mode = record.permissionMode;
    const model = asText(asFields(record.message).model);
    if (!/^\w/.test(model)) continue;
    // Only the name that was asked for has the `[1m]` of a larger context.
    choices.model = asText(record.requestedModel) || model;
    choices.effort = asText(record.effort) || undefined;
    choices.repliedAt = Date.parse(asText(record.timestamp)) || undefined;
  }
  return choices;
}
