import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Failure, hasCode, TandemError } from '../../lib/errors.ts';
import type { SessionSpec } from '../../model/session.ts';
import { HOST_READY, type Snapshot, type ViewerIdentity } from '../protocol.ts';
import { hostPid, lingersUntil } from '../registry.ts';
import { connectHost, HOST_POLL_MS, type HostChannel, OPEN_TIMEOUT_MS, unresponsive } from './connect.ts';
import { type HostProcess, takeHost } from './spawn.ts';
import { Viewer } from './viewer.ts';

/** Joins a live session, or fails with `not-found`. */
export function joinSession(sessionId: string, identity: ViewerIdentity): Promise<Viewer> {
  return connectViewer(sessionId, (host) => host.call('join', identity));
}

/** Follows a live session without counting as a viewer: it keeps nothing alive, and changes how nothing is asked. */
export function observeSession(sessionId: string): Promise<Viewer> {
  return connectViewer(sessionId, (host) => host.call('observe'));
}

/** Joins the session's host, starting one from `spec` where none lives. */
export async function openSession(spec: SessionSpec, identity: ViewerIdentity): Promise<Viewer> {
  return withOptions(await reach(spec, () => joinSession(spec.id, identity)), spec);
}

/** Observes the session. Where it is not live, it is started, and goes on by itself. */
export async function openUnattended(spec: SessionSpec): Promise<Viewer> {
  return withOptions(await reach({ ...spec, keepAlive: true }, () => observeSession(spec.id)), spec);
}

async function connectViewer(sessionId: string, greet: (host: HostChannel) => Promise<Snapshot>): Promise<Viewer> {
  const host = await connectHost(sessionId);
  try {
    return new Viewer(host, await greet(host));
  } catch (error) {
    host.close();
    throw error;
  }
}

async function reach(spec: SessionSpec, connect: () => Promise<Viewer>): Promise<Viewer> {
  for (let since = Date.now(); Date.now() < since + OPEN_TIMEOUT_MS; await sleep(HOST_POLL_MS)) {
    if (hostPid(spec.id) === undefined) await startHost(takeHost(), spec);
    try {
      return await connect();
    } catch (error) {
      if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
    }
    since = Math.max(since, lingersUntil(spec.id));
  }
  throw unresponsive(spec.id);
}

/** A host that was live already has not seen the spec. */
function withOptions(viewer: Viewer, { keepAlive, notify, questions }: SessionSpec): Viewer {
  if (keepAlive) viewer.keepAlive();
  if (notify) viewer.notifyWith(notify);
  if (questions === 'card') viewer.askOnCards();
  return viewer;
}

/** The host writes one report to its stdout and closes it: ready (also when another one won), or a failure. */
export async function startHost(child: HostProcess, spec: SessionSpec): Promise<void> {
  if (child.pid === undefined) await once(child, 'spawn');
  // The spec may hold an MCP server's secrets, so it is no argument.
  child.stdin.on('error', () => undefined).end(JSON.stringify(spec));
  const report = await text(child.stdout);
  if (report === HOST_READY) return;
  const { code, message }: Failure = report.startsWith('{')
    ? JSON.parse(report)
    : { code: 'internal', message: 'The session\'s host process did not start. Run "tandem doctor".' };
  throw new TandemError(code, message);
}
