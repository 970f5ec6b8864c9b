import { rmSync, statSync } from 'node:fs';
import { claudeIdOf, configFolderOf, listTranscripts } from '../claude/transcript/file/locations.ts';
import { mayBeNamed, summarize, type TranscriptSummary } from '../claude/transcript/summary.ts';
import { invalidInput } from '../lib/errors.ts';
import { namesIn, realFolder, statePath, writePrivateFile } from '../lib/files.ts';
import { inMainCheckout, inWorktrees } from '../lib/git/repository.ts';
import { log } from '../lib/log.ts';
import { isSessionId } from '../model/session.ts';
import type { Spent } from '../model/tokens.ts';
import { totalSpent, workingFolder } from './history.ts';
import { peekRecord, recordedIds } from './session-record.ts';

const PAGE_SIZE = 100;
const CURSOR = /^\d{15}_[\da-f-]{36}$/i;

export interface ListedConversation {
  id: string;
  /** The id under which a Claude would have it open. */
  claudeId: string;
  /** Where Claude last worked. */
  cwd: string;
  branch?: string;
  configFolder: string;
  name?: string;
  title: string;
  spent: Spent;
  transcripts: string[];
  /** ISO 8601. */
  updatedAt: string;
}

export interface ListOptions {
  cwd?: string;
  /** Leaves out those in the worktrees of `cwd`. */
  withoutWorktrees?: boolean;
  /** Leaves out each conversation whose id fails this. */
  only?: (id: string) => boolean;
  onlyNamed?: boolean;
  /** The `nextCursor` of the page before. */
  cursor?: string;
  limit?: number;
}

export interface ConversationPage {
  conversations: ListedConversation[];
  nextCursor?: string;
}

/** What is known of a conversation without opening its transcripts. */
interface Candidate {
  id: string;
  paths: string[];
  cwd?: string;
  changedAt: number;
  /** Sorts by time, and is the cursor. */
  key: string;
}

/** The first page's view of the disk serves the later ones, so that paging costs one scan and skips nothing. */
let lastScan: { folder?: string; candidates: Candidate[] } | undefined;

// An archived session is one that an editor has put out of sight. An empty file of its name says so.

/** Stored conversations, newest first. Only those on the page are opened. */
export async function listConversations({
  cwd,
  withoutWorktrees,
  only = () => true,
  onlyNamed,
  cursor,
  limit = PAGE_SIZE,
}: ListOptions = {}): Promise<ConversationPage> {
  if (cursor !== undefined && !CURSOR.test(cursor)) throw invalidInput('That cursor is not from a list of sessions.');
  const folder = cwd && realFolder(cwd);
  if (!cursor || !lastScan || lastScan.folder !== folder) lastScan = { folder, candidates: scan(folder) };
  const conversations: ListedConversation[] = [];
  let nextCursor: string | undefined;
  for (const candidate of lastScan.candidates) {
    if (onlyNamed && !unlessUnreadable(() => candidate.paths.some(mayBeNamed))) continue;
    const listed = (cursor && candidate.key >= cursor) || !only(candidate.id) ? undefined : open(candidate);
    if (!listed || (onlyNamed && !listed.name)) continue;
    const isHere = !folder || realFolder(listed.cwd) === folder;
    const startedHere = candidate.cwd !== undefined && realFolder(candidate.cwd) === folder;
    if (!isHere && (withoutWorktrees || !(startedHere || inMainCheckout(listed.cwd) === folder))) continue;
    if (conversations.length >= limit) return { conversations, nextCursor };
    conversations.push({ ...listed, cwd: cwd && isHere ? cwd : listed.cwd });
    nextCursor = candidate.key;
  }
  return { conversations };
}

function scan(folder: string | undefined): Candidate[] {
  const sessions = new Map<string, Pick<Candidate, 'paths' | 'cwd'>>();
  const claimed = new Set<string>();
  const folders = folder ? [folder, ...inWorktrees(folder)] : [];
  // A session that is in a worktree now may have been started in the main one.
  const origins = folder && [...folders, inMainCheckout(folder)];
  for (const id of recordedIds()) {
    const stored = peekRecord(id);
    if (stored.transcripts.length === 0) continue;
    for (const { path, borrowed } of stored.transcripts) if (!borrowed) claimed.add(claudeIdOf(path));
    if (origins && stored.cwd && !origins.includes(realFolder(stored.cwd))) claimed.add(id);
    else sessions.set(id, { cwd: stored.cwd, paths: stored.transcripts.map(({ path }) => path) });
  }
  for (const path of folder ? folders.flatMap((each) => listTranscripts(each)) : listTranscripts()) {
    const id = claudeIdOf(path);
    if (!claimed.has(id) && !sessions.has(id)) sessions.set(id, { paths: [path] });
  }
  const candidates = [...sessions].map(([id, session]): Candidate => {
    const changedAt = Math.max(0, ...session.paths.map(changeTime));
    return { id, ...session, changedAt, key: `${String(changedAt).padStart(15, '0')}_${id}` };
  });
  return candidates.sort((a, b) => (a.key < b.key ? 1 : -1));
}

function changeTime(path: string): number {
  return Math.floor(unlessUnreadable(() => statSync(path, { throwIfNoEntry: false }))?.mtimeMs ?? 0);
}

function open({ id, paths, cwd, changedAt }: Candidate): ListedConversation | undefined {
  const summaries = paths.map((path): TranscriptSummary | undefined => unlessUnreadable(() => summarize(path)));
  const newest = summaries.findLast((summary) => summary?.prompted);
  const last = summaries.findLast(Boolean);
  const startedIn = cwd ?? newest?.cwd;
  if (!newest || !last || !startedIn) return undefined;
  const path = paths[summaries.lastIndexOf(last)] ?? '';
  return {
    id,
    claudeId: claudeIdOf(path),
    branch: last.branch ?? newest.branch,
    configFolder: configFolderOf(path),
    cwd: workingFolder(last, startedIn),
    spent: totalSpent(peekRecord(id), summaries),
    transcripts: paths,
    name: last.name,
    title: last.name ?? newest.title,
    updatedAt: new Date(changedAt).toISOString(),
  };
}

/** One bad file must not cost the whole list. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    log.error('a conversation is left out of the list', error);
    return undefined;
  }
}

export function archivedSessionIds(): Set<string> {
  return new Set(namesIn(statePath('archived')));
}

export function setArchived(sessionId: string, isArchived: boolean): void {
  if (!isSessionId(sessionId)) return;
  const path = statePath('archived', sessionId);
  if (isArchived) writePrivateFile(path, '');
  else rmSync(path, { force: true });
}
