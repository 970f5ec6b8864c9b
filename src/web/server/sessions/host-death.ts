import { setTimeout as sleep } from 'node:timers/promises';
import { hostPid, registeredIds } from '../../../host/registry.ts';
import { peekRecord } from '../../../store/session-record.ts';

/** A host that is killed closes its socket an instant before it is gone. One that lasts this long is ending in order. */
const DYING_MS = 3000;
const POLL_MS = 50;

/** For a session that has just stopped answering. Only a host that was killed or crashed leaves its files behind. */
export async function hasDied(sessionId: string): Promise<boolean> {
  for (const deadline = Date.now() + DYING_MS; hostPid(sessionId) !== undefined; await sleep(POLL_MS))
    if (Date.now() > deadline) return false;
  return registeredIds().includes(sessionId) || !!peekRecord(sessionId).work;
}
