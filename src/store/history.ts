import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyTranscript, removeTranscript } from '../claude/transcript/file/copy-and-remove.ts';
import { claudesHolding } from '../claude/transcript/file/holders.ts';
import { claudeIdOf, configFolderOf, projectFolder, transcriptIn } from '../claude/transcript/file/locations.ts';
import { summarize, type TranscriptSummary } from '../claude/transcript/summary.ts';
import { TandemError } from '../lib/errors.ts';
import { realFolder } from '../lib/files.ts';
import { processesWith } from '../lib/processes.ts';
import { isSessionId } from '../model/session.ts';
import { forgetSession, readSession, transcriptsOf, writeSession } from './session-records.ts';

/** A transcript, or with `bytes` only the beginning of it. */
export interface TranscriptSpan {
  path: string;
  bytes?: number;
}

export interface StoredConversation {
  /** The session's. */
  id: string;
  /** Where to resume it. Claude goes back into its worktree from there. */
  cwd: string;
  /** Where Claude last worked. */
  workingFolder: string;
  name?: string;
  /** The newest of its Claude ids that can be resumed. */
  resumeId: string;
  /** Oldest first. */
  transcripts: TranscriptSpan[];
  title: string;
}

/** The stored conversation with this id, whether Tandem or a plain `claude` began it. */
export async function findConversation(sessionId: string): Promise<StoredConversation | undefined> {
  if (!isSessionId(sessionId)) return undefined;
  const found = transcriptsOf(sessionId).flatMap(({ path }) => {
    const summary = summarize(path);
    return summary ? [{ path, ...summary }] : [];
  });
  const newest = found.at(-1);
  if (!newest) return undefined;
  const cwd = readSession(sessionId)?.cwd ?? newest.cwd;
  return {
    id: sessionId,
    cwd,
    workingFolder: workingFolder(newest, cwd),
    name: newest.name,
    resumeId: claudeIdOf(newest.path),
    transcripts: found.map(({ path }) => ({ path })),
    title: newest.name ?? (found.findLast(({ prompted }) => prompted) ?? newest).title,
  };
}

/** The worktree that a conversation is in, for as long as that exists, and otherwise where it was started. */
export function workingFolder({ movedTo }: TranscriptSummary, startedIn: string): string {
  return movedTo && existsSync(movedTo) && movedTo !== realFolder(startedIn) ? movedTo : startedIn;
}

/** The pid of a Claude that has this conversation open and is not this session's own. */
export function openElsewhere({ id, resumeId }: StoredConversation): number | undefined {
  return foreignHolder(id, [resumeId]);
}

/** Deletes the session's transcripts, but none that it only visited. Does nothing for an unknown id. */
export async function deleteConversation(sessionId: string): Promise<void> {
  if (!isSessionId(sessionId)) return;
  const paths = transcriptsOf(sessionId).flatMap(({ path, borrowed }) => (borrowed ? [] : path));
  const pid = foreignHolder(sessionId, paths.map(claudeIdOf));
  if (pid) {
    throw new TandemError('unavailable', `Claude Code (pid ${pid}) has this conversation open. Quit it, then delete.`);
  }
  for (const path of paths) await removeTranscript(path);
  forgetSession(sessionId);
}

/** Copies the conversation into a new session in `cwd`, and gives its id. The two share nothing from then on. */
export async function forkConversation(sessionId: string, cwd: string): Promise<string> {
  const original = await findConversation(sessionId);
  if (!original) throw new TandemError('not-found', `Session ${sessionId} has no conversation to fork.`);
  const forkId = randomUUID();
  const [first] = original.transcripts;
  const folder = projectFolder(realFolder(cwd), first && configFolderOf(first.path));
  const copies = withoutBranched(original.transcripts).map(({ path }, index, all) => ({
    from: path,
    path: transcriptIn(folder, index === all.length - 1 ? forkId : randomUUID()),
  }));
  try {
    for (const { from, path } of copies) await copyTranscript(from, path);
    writeSession(forkId, { cwd, transcripts: copies.map(({ path }) => ({ path, borrowed: false })) });
  } catch (error) {
    await Promise.allSettled(copies.map(({ path }) => removeTranscript(path)));
    throw error;
  }
  return forkId;
}

function foreignHolder(sessionId: string, claudeIds: string[]): number | undefined {
  const holders = claudesHolding(claudeIds);
  const own = holders.length > 0 ? processesWith(`TANDEM_SESSION=${sessionId}`) : [];
  return holders.find((pid) => !own.includes(pid));
}

/** A branch begins with a copy of all that its parent had. */
export function withoutBranched(spans: TranscriptSpan[]): TranscriptSpan[] {
  return spans.filter(({ path }, index) => {
    const next = spans[index + 1];
    return !next || summarize(next.path)?.branchOf !== claudeIdOf(path);
  });
}
