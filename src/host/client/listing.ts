import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningClaudes } from '../../claude/transcript/file/holders.ts';
import { hasCode, messageOf } from '../../lib/errors.ts';
import { branchOf } from '../../lib/repository.ts';
import type { SessionStatus } from '../../model/session.ts';
import { findConversation, openElsewhere } from '../../store/history.ts';
import { listConversations } from '../../store/history-list.ts';
import type { LiveSession } from '../protocol.ts';
import { hostedName, hostPid, lingersUntil, liveSessionIds } from '../registry.ts';
import { describeSession, HOST_POLL_MS, listLiveSessions, OPEN_TIMEOUT_MS, unresponsive } from './connect.ts';
import { claudeIdOfLive } from './holder.ts';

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
  /** The host's, or for `elsewhere` that Claude's. */
  pid?: number;
  /** All that the host tells, such as its cards and what it is doing. */
  live?: LiveSession;
}

export interface SessionList {
  /** Those that need a person first, and within a state the last used first. */
  sessions: SessionEntry[];
  /** A sentence for each thing that could not be read. */
  problems: string[];
}

const ORDER: SessionState[] = ['waiting', 'working', 'idle', 'elsewhere', 'ended'];

/** The live sessions, and up to `stored` of the newest others. It joins none. */
export async function listSessions({ stored = 0 }: { stored?: number } = {}): Promise<SessionList> {
  const { sessions: live, unreadable } = await listLiveSessions();
  const problems = unreadable.map(({ problem }) => problem);
  const others = await listStoredSessions(stored).catch((error: unknown) => {
    problems.push(`Ended sessions cannot be listed: ${messageOf(error)}`);
    return [];
  });
  const sessions = [...live.map(liveEntry), ...others.filter(({ id }) => !live.some((each) => each.id === id))];
  return { sessions: sessions.sort(byUrgency), problems };
}

/** The newest sessions that are not live: `ended`, or open `elsewhere`. */
export async function listStoredSessions(limit: number): Promise<SessionEntry[]> {
  if (limit === 0) return [];
  const liveIds = liveSessionIds();
  const taken = new Set([...liveIds, ...liveIds.map(claudeIdOfLive)]);
  const { conversations } = await listConversations({ limit: limit + taken.size });
  const holders = runningClaudes();
  const branches = new Map<string, string | undefined>();
  return conversations
    .filter(({ id, claudeId }) => !taken.has(id) && !taken.has(claudeId))
    .slice(0, limit)
    .map(({ claudeId, ...facts }): SessionEntry => {
      if (!branches.has(facts.cwd)) branches.set(facts.cwd, branchOf(facts.cwd));
      const pid = holders.find((holder) => holder.claudeId === claudeId)?.pid;
      return { ...facts, branch: branches.get(facts.cwd), state: pid ? 'elsewhere' : 'ended', pid };
    })
    .sort(byUrgency);
}

/** One session, in whatever state. One whose host was killed before it had a conversation has no folder. */
export async function sessionEntry(id: string): Promise<SessionEntry> {
  for (const since = Date.now(); hostPid(id) !== undefined; await sleep(HOST_POLL_MS)) {
    if (Date.now() > Math.max(since, lingersUntil(id)) + OPEN_TIMEOUT_MS) throw unresponsive(id);
    try {
      return liveEntry(await describeSession(id));
    } catch (error) {
      // The host is starting or ending.
      if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
    }
  }
  const conversation = await findConversation(id);
  const { name = hostedName(id), title = '', workingFolder: cwd = '', transcripts = [] } = conversation ?? {};
  const pid = conversation && openElsewhere(conversation);
  const changedAt = Math.max(0, ...transcripts.map(({ path }) => statSync(path).mtimeMs));
  const updatedAt = new Date(changedAt).toISOString();
  return { id, name, title, state: pid ? 'elsewhere' : 'ended', cwd, branch: branchOf(cwd), updatedAt, pid };
}

export function liveEntry(live: LiveSession): SessionEntry {
  const { id, name, title, state, cwd, pid, updatedAt } = live;
  return { id, name, title, state, cwd, branch: branchOf(cwd), updatedAt, pid, live };
}

function byUrgency(a: SessionEntry, b: SessionEntry): number {
  return ORDER.indexOf(a.state) - ORDER.indexOf(b.state) || Date.parse(b.updatedAt) - Date.parse(a.updatedAt);
}
