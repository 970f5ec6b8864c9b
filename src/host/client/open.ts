import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Failure, hasCode, TandemError } from '../../lib/errors.ts';
import type { SessionSpec } from '../../model/session.ts';
import { HOST_READY, type ViewerIdentity } from '../protocol.ts';
import { hostPid } from '../registry.ts';
import { connectHost, HOST_POLL_MS } from './connect.ts';
import { takeHost } from './spawn.ts';
import { Viewer } from './viewer.ts';

/** Covers a host that is still giving its Claude time to exit, and then a start on a loaded machine. */
const OPEN_TIMEOUT_MS = 30_000;

/** Joins a live session, or fails with `not-found`. */
export async function joinSession(sessionId: string, identity: ViewerIdentity): Promise<Viewer> {
  const host = await connectHost(sessionId);
  try {
    return new Viewer(host, await host.call('join', identity));
  } catch (error) {
    host.close();
    throw error;
  }
}

/** Joins the session's host, starting one from `spec` where none lives. */
export async function openSession(spec: SessionSpec, identity: ViewerIdentity): Promise<Viewer> {
  for (const deadline = Date.now() + OPEN_TIMEOUT_MS; Date.now() < deadline; await sleep(HOST_POLL_MS)) {
    if (hostPid(spec.id) === undefined) await startHost(spec);
    try {
      const viewer = await joinSession(spec.id, identity);
      if (spec.keepAlive) viewer.keepAlive();
      if (spec.notify) viewer.notifyWith(spec.notify);
      return viewer;
    } catch (error) {
      if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
    }
  }
  throw new TandemError('unavailable', `Session ${spec.id} does not respond. End it with "tandem stop ${spec.id}".`);
}

/** The host writes one report to its stdout and closes it: ready (also when another one won), or a failure. */
async function startHost(spec: SessionSpec): Promise<void> {
  const child = takeHost();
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
