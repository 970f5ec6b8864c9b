import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { sessionEndDueAt } from '../claude/hooks/session-end.ts';
import { claudeIdOf } from '../claude/transcript/file/locations.ts';
import { TandemError } from '../lib/errors.ts';
import { asFields, asText, isRecord } from '../lib/fields.ts';
import { namesIn, readJsonIfAny, statePath } from '../lib/files.ts';
import { lockOwner } from '../lib/lock.ts';
import { isSessionId } from '../model/session.ts';
import { transcriptsOf } from '../store/session-record.ts';
import { PROTOCOL_VERSION } from './protocol.ts';

/** macOS allows 104 bytes for a socket's path, Linux 108. */
const MAX_SOCKET_PATH = 100;

export interface HostFiles {
  lock: string;
  /** Holds everything that lasts only as long as the host. */
  folder: string;
  /** `{version, name}`: the protocol that the host speaks, and the session's name. */
  info: string;
  /** Made before the signal that ends a session on request, which tells that from a shutdown. */
  stopRequest: string;
  /** `folder`, or where its path is too long for a socket or too odd for a command, one under `/tmp`. */
  scratch: string;
  socket: string;
}

/** `stateFolder` is for a host with another home than this process. */
export function hostFiles(sessionId: string, stateFolder = statePath()): HostFiles {
  if (!isSessionId(sessionId)) throw new TandemError('not-found', `There is no session ${JSON.stringify(sessionId)}.`);
  const folder = join(stateFolder, 'live', sessionId);
  const isPlain = /^[\w./+-]+$/.test(folder) && join(folder, 'socket').length <= MAX_SOCKET_PATH;
  const digest = createHash('sha256').update(folder).digest('hex').slice(0, 32);
  const scratch = isPlain ? folder : `/tmp/tandem-${process.getuid?.()}/${digest}`;
  return {
    lock: `${folder}.lock`,
    folder,
    info: join(folder, 'host.json'),
    stopRequest: join(folder, 'stop'),
    scratch,
    socket: join(scratch, 'socket'),
  };
}

/** Every session that a host has left files for, whether or not that host still lives. */
export function registeredIds(): string[] {
  const ids = namesIn(statePath('live')).map((name) => name.replace(/\.lock$/, ''));
  return [...new Set(ids.filter(isSessionId))];
}

export function liveSessionIds(): string[] {
  return registeredIds().filter((id) => hostPid(id) !== undefined);
}

export function hostPid(sessionId: string): number | undefined {
  return lockOwner(hostFiles(sessionId).lock)?.pid;
}

/** `/clear` and `/resume` give Claude another id than its session's, and Claude names its own when it exits. */
export function claudeIdOfSession(sessionId: string): string {
  return claudeIdOf(transcriptsOf(sessionId).at(-1)?.path ?? '');
}

/** The name that a host last gave its session. It can be read also where the host is frozen or was killed. */
export function hostedName(sessionId: string): string | undefined {
  return asText(asFields(readJsonIfAny(hostFiles(sessionId).info)).name) || undefined;
}

/** Until when a host that is closing waits for the user's SessionEnd hooks. 0 if it does not. */
export function lingersUntil(sessionId: string): number {
  const { scratch } = hostFiles(sessionId);
  return Math.max(0, ...namesIn(scratch).map((name) => sessionEndDueAt(join(scratch, name))));
}

/** Throws where the session's host speaks another protocol than this Tandem. */
export function assertSameProtocol(sessionId: string): void {
  const info = readJsonIfAny(hostFiles(sessionId).info);
  if (!isRecord(info) || info.version === PROTOCOL_VERSION) return;
  const which = Number(info.version) > PROTOCOL_VERSION ? 'a newer' : 'an older';
  throw new TandemError(
    'unavailable',
    `Session ${sessionId} was started by ${which} Tandem (protocol ${info.version}; this one speaks ${PROTOCOL_VERSION}). ` +
      `End it with "tandem stop ${sessionId}", and load it again.`,
  );
}
