import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf, TandemError } from '../../lib/errors.ts';
import { tryLock } from '../../lib/lock.ts';
import { signalProcess } from '../../lib/processes.ts';
import type { Reply } from '../../model/cards.ts';
import { settleLeftWork } from '../../store/outcomes.ts';
import { peekRecord, RecordKeeper } from '../../store/session-record.ts';
import { Channel } from '../channel.ts';
import type { HostMethods, LiveSession, ViewerMethods } from '../protocol.ts';
import { assertSameProtocol, hostFiles, hostPid, lingersUntil, registeredIds } from '../registry.ts';

/** A host that is frozen must not hang the listing of all the others. */
const DESCRIBE_TIMEOUT_MS = 5000;
/** Longer than a host gives Claude to exit, once the time for the user's SessionEnd hooks is up. */
const STOP_TIMEOUT_MS = 10_000;
/** Covers a host that is still giving its Claude time to exit, and then a start on a loaded machine. */
export const OPEN_TIMEOUT_MS = 30_000;
/** Only a parent is told of a process's exit, so others have to look. */
export const HOST_POLL_MS = 20;

export type HostChannel = Channel<HostMethods, ViewerMethods>;

/** Connects to a session's host, or fails with `not-found` where none listens. */
export async function connectHost(sessionId: string): Promise<HostChannel> {
  const notLive = new TandemError('not-found', `Session ${sessionId} is not live. "tandem ls" lists those that are.`);
  if (hostPid(sessionId) === undefined) throw notLive;
  assertSameProtocol(sessionId);
  return connectTo(hostFiles(sessionId).socket).catch(() => Promise.reject(notLive));
}

export async function connectTo(path: string): Promise<HostChannel> {
  const socket = connect(path);
  await once(socket, 'connect');
  return new Channel(socket);
}

export interface Listing {
  sessions: LiveSession[];
  /** Hosts that live but cannot be read, each with a sentence that says why. */
  unreadable: { id: string; problem: string }[];
}

/** Looks at every live session without joining any. */
export async function listLiveSessions(): Promise<Listing> {
  const listing: Listing = { sessions: [], unreadable: [] };
  await Promise.all(
    registeredIds().map(async (id) => {
      try {
        listing.sessions.push(await describeSession(id));
      } catch (error) {
        if (!hasCode(error, 'not-found', 'host-lost', 'host-closing'))
          listing.unreadable.push({ id, problem: messageOf(error) });
      }
    }),
  );
  listing.sessions.sort((a, b) => (a.id < b.id ? -1 : 1));
  return listing;
}

export function describeSession(sessionId: string): Promise<LiveSession> {
  return withHost(sessionId, (host) => describe(sessionId, host));
}

/** How a card was closed, if it has been. Given a signal, waits for an open card until that aborts. */
export function cardOutcome(sessionId: string, cardId: string, signal?: AbortSignal): Promise<string | null> {
  return withHost(sessionId, (host) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => host.close());
    return host.call('outcome', { cardId, wait: signal !== undefined });
  });
}

/** Answers a card without joining. Resolves with the outcome once the host has taken the reply. */
export function replyToCard(sessionId: string, cardId: string, reply: Reply): Promise<string> {
  return withHost(sessionId, (host) => host.call('reply', { cardId, reply }));
}

/** Ends a session if it is live, and waits until it has. A signal reaches a host of any version. */
export async function stopSession(sessionId: string): Promise<void> {
  const pid = hostPid(sessionId);
  if (pid === undefined) return;
  // On a full disk the session then counts as cut off.
  await writeFile(hostFiles(sessionId).stopRequest, '').catch(() => undefined);
  signalProcess(pid, 'SIGTERM');
  for (let since = Date.now(); hostPid(sessionId) === pid; await sleep(HOST_POLL_MS)) {
    since = Math.max(since, lingersUntil(sessionId));
    if (Date.now() > since + STOP_TIMEOUT_MS) signalProcess(pid, 'SIGKILL');
  }
}

/** Takes a session that was cut off out of view, as an ended one. */
export function dismissCutOff(sessionId: string): void {
  const release = peekRecord(sessionId).work && tryLock(hostFiles(sessionId).lock, 'to-tidy');
  try {
    if (release) settleLeftWork(sessionId, new RecordKeeper(sessionId));
  } finally {
    release?.();
  }
}

async function describe(sessionId: string, host: HostChannel): Promise<LiveSession> {
  const session = await Promise.race([host.call('describe'), sleep(DESCRIBE_TIMEOUT_MS, undefined, { ref: false })]);
  if (session) return session;
  throw unresponsive(sessionId);
}

export function unresponsive(id: string): TandemError {
  return new TandemError('unavailable', `Session ${id} does not respond. End it with "tandem stop ${id}".`);
}

export async function withHost<T>(sessionId: string, use: (host: HostChannel) => Promise<T>): Promise<T> {
  const host = await connectHost(sessionId);
  try {
    return await use(host);
  } finally {
    host.close();
  }
}
