import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyTranscript, removeTranscript } from '../claude/transcript/file/copy-and-remove.ts';
import {
  claudeIdOf,
  configFolderOf,
  projectFolder,
  runningClaudes,
  transcriptIn,
} from '../claude/transcript/file/locations.ts';
import type { Worktree } from '../claude/transcript/summary.ts';
import { summarize, type TranscriptSummary } from '../claude/transcript/summary.ts';
import { TandemError } from '../lib/errors.ts';
import { realFolder } from '../lib/files.ts';
import { platform } from '../lib/platform.ts';
import { processesWith } from '../lib/processes.ts';
import { isSessionId, shortSessionId } from '../model/session.ts';
import type { Spent } from '../model/tokens.ts';
import { fullerCount, sumSpent } from '../model/tokens.ts';
import { forgetSession } from './outcomes.ts';
import type { SessionRecord } from './session-record.ts';
import { peekRecord, RecordKeeper, readRecord, transcriptsOf } from './session-record.ts';

/** A transcript, or with `bytes` only the beginning of it. */
export interface TranscriptSpan {
  path: string;
  bytes?: number;
}

export interface StoredConversation {
  /** The session's id. */
  id: string;
  /** Where to resume it. Claude goes back into its worktree from there. */
  cwd: string;
  /** Where Claude last worked. */
  workingFolder: string;
  branch?: string;
  /** Claude Code's folder for the account that it belongs to. */
  configFolder: string;
  name?: string;
  /** The newest of its Claude ids that can be resumed. */
  resumeId: string;
  /** Oldest first. */
  transcripts: TranscriptSpan[];
  title: string;
  spent: Spent;
  /** The last worktree that Claude Code made for it, which may be gone. */
  worktree?: Worktree;
  /** Its last work was done in a worktree that has been removed since. */
  hasLostWorktree: boolean;
}

/** The stored conversation with this id, whether Tandem or a plain `claude` began it. */
export async function findConversation(sessionId: string): Promise<StoredConversation | undefined> {
  if (!isSessionId(sessionId)) return undefined;
  const record = peekRecord(sessionId);
  const found = transcriptsOf(sessionId, record).flatMap(({ path }) => {
    const summary = summarize(path);
    return summary ? [{ path, ...summary }] : [];
  });
  const newest = found.at(-1);
  if (!newest) return undefined;
  const startedIn = record.cwd ?? newest.cwd;
  const folder = workingFolder(newest, startedIn);
  return {
    id: sessionId,
    cwd: newest.isInWorktree ? startedIn : folder,
    workingFolder: folder,
    branch: newest.branch,
    configFolder: configFolderOf(newest.path),
    spent: totalSpent(record, found),
    worktree: found.findLast(({ worktree }) => worktree)?.worktree,
    hasLostWorktree: !!newest.isInWorktree && !existsSync(newest.movedTo ?? ''),
    name: newest.name,
    resumeId: claudeIdOf(newest.path),
    transcripts: found.map(({ path }) => ({ path })),
    title: newest.name ?? (found.findLast(({ prompted }) => prompted) ?? newest).title,
  };
}

/** The host's count lacks what a plain `claude` has spent, and Claude Code's own what a killed one has. */
export function totalSpent(record: SessionRecord, summaries: (TranscriptSummary | undefined)[]): Spent {
  return fullerCount(record.spent, sumSpent(summaries.map((summary) => summary?.spent)));
}

/** The folder that a conversation has moved to, for as long as that exists, and otherwise where it was started. */
export function workingFolder({ movedTo }: TranscriptSummary, startedIn: string): string {
  return movedTo && existsSync(movedTo) && movedTo !== realFolder(startedIn) ? movedTo : startedIn;
}

/** The pid of a Claude that has this conversation open and is not this session's own. */
export function openElsewhere({ id, transcripts }: StoredConversation): number | undefined {
  return foreignHolder(
    id,
    transcripts.slice(-1).map(({ path }) => path),
  );
}

export function heldElsewhere(pid: number, claudeId: string): TandemError {
  return new TandemError(
    'unavailable',
    `A Claude Code outside Tandem (pid ${pid}) has this conversation open. To bring it here, type /exit there, then: tandem attach ${shortSessionId(claudeId)}\n` +
      `Or go on in a copy: tandem run --resume ${claudeId} --fork-session`,
  );
}

/** Deletes the session's transcripts, but none that it only visited. Does nothing for an unknown id. */
export async function deleteConversation(sessionId: string): Promise<void> {
  if (!isSessionId(sessionId)) return;
  const paths = transcriptsOf(sessionId).flatMap(({ path, borrowed }) => (borrowed ? [] : path));
  const pid = foreignHolder(sessionId, paths);
  if (pid) throw heldElsewhere(pid, sessionId);
  for (const path of paths) await removeTranscript(path);
  forgetSession(sessionId);
}

/** Copies the conversation into a new session in `cwd`, and gives its id. The two share nothing from then on. */
export async function forkConversation(sessionId: string, cwd: string): Promise<string> {
  const original = await findConversation(sessionId);
  if (!original) throw new TandemError('not-found', `Session ${sessionId} has no conversation to fork.`);
  const { provider, setup, choices } = readRecord(sessionId);
  const forkId = randomUUID();
  const [first] = original.transcripts;
  const folder = projectFolder(realFolder(cwd), first && configFolderOf(first.path));
  const copies = withoutBranched(original.transcripts).map(({ path }, index, all) => ({
    from: path,
    path: transcriptIn(folder, index === all.length - 1 ? forkId : randomUUID()),
  }));
  try {
    for (const { from, path } of copies) await copyTranscript(from, path);
    const transcripts = copies.map(({ path }) => ({ path, borrowed: false }));
    new RecordKeeper(forkId).save({ cwd, transcripts, provider, setup, choices });
  } catch (error) {
    await Promise.allSettled(copies.map(({ path }) => removeTranscript(path)));
    throw error;
  }
  return forkId;
}

function foreignHolder(sessionId: string, paths: string[]): number | undefined {
  const holders = paths.flatMap((path) =>
    runningClaudes(configFolderOf(path)).flatMap(({ pid, claudeId }) => (claudeId === claudeIdOf(path) ? pid : [])),
  );
  const own = holders.length > 0 ? processesWith(`TANDEM_SESSION=${sessionId}`) : [];
  // A process that is dying has lost its environment, and its command line with it.
  return holders.find((pid) => !own.includes(pid) && platform.commandLine(pid) !== '');
}

/** A branch begins with a copy of all that its parent had. */
export function withoutBranched(spans: TranscriptSpan[]): TranscriptSpan[] {
  return spans.filter(({ path }, index) => {
    const next = spans[index + 1];
    return !next || summarize(next.path)?.branchOf !== claudeIdOf(path);
  });
}
