import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Failure, hasCode, TandemError } from '../../lib/errors.ts';
import { packagePath, statePath } from '../../lib/files.ts';
import type { SessionSpec } from '../../model/session.ts';
import { HOST_READY, type Snapshot, type ViewerIdentity } from '../protocol.ts';
import { hostPid, lingersUntil } from '../registry.ts';
import { connectHost, HOST_POLL_MS, type HostChannel, OPEN_TIMEOUT_MS, unresponsive } from './connect.ts';
import { locateOwn } from './locate.ts';
import { Viewer } from './viewer.ts';

/** A host's process, which waits for its session's spec on stdin. */
type HostProcess = ChildProcessByStdio<Writable, Readable, null>;

/** Joins a live session, or fails with `not-found`. */
export function joinSession(sessionId: string, identity: ViewerIdentity): Promise<Viewer> {
  return connectViewer(sessionId, (host) => host.call('join', identity));
}

/** Follows a live session without counting as a viewer: it keeps nothing alive, and changes how nothing is asked. */
export function observeSession(sessionId: string): Promise<Viewer> {
  return connectViewer(sessionId, (host) => host.call('observe'));
}

/**
 * Joins the session, and first starts or resumes it if it is not live. Without an identity the connection only
 * observes, and a session that it starts goes on by itself.
 */
export async function openSession(spec: SessionSpec, identity?: ViewerIdentity): Promise<Viewer> {
  for (let since = Date.now(); Date.now() < since + OPEN_TIMEOUT_MS; await sleep(HOST_POLL_MS)) {
    if (hostPid(spec.id) === undefined) {
      await locateOwn(spec.id);
      await startHost(spawnHost(), { ...spec, keepAlive: spec.keepAlive || !identity });
    }
    try {
      return withOptions(await (identity ? joinSession(spec.id, identity) : observeSession(spec.id)), spec);
    } catch (error) {
      if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
    }
    since = Math.max(since, lingersUntil(spec.id));
  }
  throw unresponsive(spec.id);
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

export function spawnHost(program = packagePath('bin', 'host.js'), env = inheritedEnvironment()): HostProcess {
  const child = spawn(process.execPath, [program], {
    cwd: '/',
    detached: true,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.unref();
  return child;
}

function inheritedEnvironment(): NodeJS.ProcessEnv {
  // A session started from within another is no orphan of that one.
  return { ...process.env, TANDEM_RUN: undefined, TANDEM_HOME: statePath() };
}
