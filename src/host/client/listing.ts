import { statSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { runningClaudes } from '../../claude/transcript/file/locations.ts';
import { WordSearch } from '../../claude/transcript/search.ts';
import { hasCode, messageOf } from '../../lib/errors.ts';
import { branchOf } from '../../lib/git/repository.ts';
import type { Activity, LastTurn } from '../../model/outcomes.ts';
import type { SessionStatus } from '../../model/session.ts';
import { fitsSearch } from '../../model/session-name.ts';
import type { Spent } from '../../model/tokens.ts';
import { listConversations } from '../../store/history-list.ts';
import { lastTurnOf } from '../../store/outcomes.ts';
import { peekRecord, recordChangedAt, recordedIds, transcriptsOf } from '../../store/session-record.ts';
import type { LiveSession } from '../protocol.ts';
import { claudeIdOfSession, hostedName, lingersUntil, liveSessionIds } from '../registry.ts';
import { describeSession, HOST_POLL_MS, listLiveSessions, OPEN_TIMEOUT_MS, unresponsive } from './connect.ts';
import { locate } from './locate.ts';

/** `elsewhere` is open in a Claude Code that Tandem did not start. */
export type SessionState = SessionStatus['state'] | 'elsewhere' | 'ended';

export interface SessionEntry {
  id: string;
  name?: string;
  /** Its name, or else what Claude Code calls it, or else its first prompt. */
  title: string;
  state: SessionState;
  /** Where Claude works or last worked, which may be a worktree. */
  cwd: string;
  branch?: string;
  /** When something last happened in it, as ISO 8601. */
  updatedAt: string;
  /** The host's process id, or for `elsewhere` that Claude's. */
  pid?: number;
  /** Claude Code's folder for its account. */
  configFolder?: string;
  spent?: Spent;
  /** The paths, where the listing has come across them. */
  transcripts?: string[];
  /** For a search: the line that was found, if it was found in what was said. */
  match?: string;
  /** Unset if the last turn went well. */
  lastTurn?: LastTurn;
  /** What it was doing, if it has ended without anyone ending it. */
  cutOff?: Activity;
  /** All that the host tells, such as its cards and what it is doing. */
  live?: LiveSession;
}

export interface SessionList {
  /** Sessions that need a person come first, and within a state the last used first. */
  sessions: SessionEntry[];
  /** The live sessions that are not among them, as their hosts are frozen or of another version. */
  unreachable: string[];
  /** A sentence for each thing that could not be read. */
  problems: string[];
}

const ORDER = ['waiting', 'cut-off', 'working', 'idle', 'elsewhere', 'ended'];

/**
 * The live sessions, those that were cut off, and up to `stored` of the newest others. It joins none.
 * Whoever asks often can give the entries of the last list that were not live instead.
 */
export async function listSessions({ stored = 0 }: { stored?: number | SessionEntry[] } = {}): Promise<SessionList> {
  const { sessions: live, unreadable } = await listLiveSessions();
  const problems = unreadable.map(({ problem }) => problem);
  const others = Array.isArray(stored)
    ? stored
    : await listStoredSessions(stored).catch((error: unknown) => {
        problems.push(`Ended sessions cannot be listed: ${messageOf(error)}`);
        return [];
      });
  const sessions = [...live.map(liveEntry), ...others.filter(({ id }) => !live.some((each) => each.id === id))];
  return { sessions: sessions.sort(byUrgency), unreachable: unreadable.map(({ id }) => id), problems };
}

/**
 * The first `limit` sessions that have every word in one message, or else among their name, title, folder and branch.
 * It ends early, with what it has, if `signal` aborts.
 */
export async function searchSessions(
  sessions: SessionEntry[],
  search: string,
  limit: number,
  signal?: AbortSignal,
): Promise<SessionEntry[]> {
  const words = new WordSearch(search);
  const found: SessionEntry[] = [];
  for (const session of sessions) {
    if (found.length >= limit || signal?.aborted) break;
    let match: string | undefined;
    for (const path of session.transcripts ?? transcriptsOf(session.id).map(({ path }) => path))
      match ??= await words.findIn(path).catch(() => undefined);
    if (match || fitsSearch(session, search)) found.push({ ...session, match });
    await nextTurn();
  }
  return found;
}

/** The sessions that were cut off, and up to `limit` of the newest others that are not live. */
export async function listStoredSessions(limit: number): Promise<SessionEntry[]> {
  const liveIds = liveSessionIds();
  const cutOffIds = recordedIds().filter((id) => !liveIds.includes(id) && peekRecord(id).work);
  const cutOff = (await Promise.all(cutOffIds.map(sessionEntry))).filter((entry) => entry.cutOff);
  if (limit === 0) return cutOff;
  const taken = new Set([...liveIds, ...liveIds.map(claudeIdOfSession), ...cutOff.map(({ id }) => id)]);
  const { conversations } = await listConversations({ limit: limit + taken.size });
  const holders = [...new Set(conversations.map(({ configFolder }) => configFolder))].flatMap((folder) =>
    runningClaudes(folder),
  );
  const others = conversations
    .filter(({ id, claudeId }) => !taken.has(id) && !taken.has(claudeId))
    .slice(0, limit)
    .map(({ claudeId, ...facts }) => storedEntry(facts, holders.find((holder) => holder.claudeId === claudeId)?.pid));
  return [...cutOff, ...others].sort(byUrgency);
}

/** One session, in whatever state. */
export async function sessionEntry(id: string): Promise<SessionEntry> {
  for (const since = Date.now(); ; await sleep(HOST_POLL_MS)) {
    const location = await locate(id);
    if (location.state === 'none') {
      const { name = hostedName(id), cwd = '' } = peekRecord(id);
      return storedEntry({ id, name, title: name ?? '', cwd, updatedAt: recordChangedAt(id).toISOString() });
    }
    if (location.state !== 'live') {
      const { name, title, workingFolder: cwd, branch, configFolder, transcripts, spent } = location.conversation;
      const updatedAt = new Date(Math.max(...transcripts.map(({ path }) => statSync(path).mtimeMs))).toISOString();
      return storedEntry(
        { id, name, title, cwd, branch, configFolder, updatedAt, spent },
        'pid' in location ? location.pid : undefined,
      );
    }
    if (Date.now() > Math.max(since, lingersUntil(location.id)) + OPEN_TIMEOUT_MS) throw unresponsive(location.id);
    try {
      return liveEntry(await describeSession(location.id));
    } catch (error) {
      // The host is starting or ending.
      if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
    }
  }
}

export function liveEntry(live: LiveSession): SessionEntry {
  const { id, name, title, state, cwd, pid, updatedAt, configFolder, lastTurn, spent } = live;
  return { id, name, title, state, cwd, branch: branchOf(cwd), updatedAt, pid, configFolder, lastTurn, spent, live };
}

function storedEntry(facts: Omit<SessionEntry, 'state'>, pid?: number): SessionEntry {
  if (pid) return { ...facts, state: 'elsewhere', pid };
  const record = peekRecord(facts.id);
  return { ...facts, state: 'ended', lastTurn: lastTurnOf(record), cutOff: record.work?.activity };
}

function byUrgency(a: SessionEntry, b: SessionEntry): number {
  const rank = ({ state, cutOff }: SessionEntry): number => ORDER.indexOf(cutOff ? 'cut-off' : state);
  return rank(a) - rank(b) || Date.parse(b.updatedAt) - Date.parse(a.updatedAt);
}
