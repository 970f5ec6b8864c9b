import { TandemError } from '../../lib/errors.ts';
import { isSessionId } from '../../model/session.ts';
import { findConversation, heldElsewhere, openElsewhere, type StoredConversation } from '../../store/history.ts';
import { claudeIdOfSession, hostPid, liveSessionIds } from '../registry.ts';

/** Where a session is. `id` is another than the one asked for where a live session has gone on with its conversation. */
export type Location = { id: string } & (
  | { state: 'live' }
  | { state: 'ended'; conversation: StoredConversation }
  /** A Claude Code that Tandem did not start has its conversation open. */
  | { state: 'elsewhere'; conversation: StoredConversation; pid: number }
  /** The session has no conversation, as a new one does not. */
  | { state: 'none' }
);

export async function locate(id: string): Promise<Location> {
  if (!isSessionId(id)) return { id, state: 'none' };
  if (hostPid(id) !== undefined) return { id, state: 'live' };
  const conversation = await findConversation(id);
  if (!conversation) return { id, state: 'none' };
  const holder = liveSessionIds().find((live) => claudeIdOfSession(live) === conversation.resumeId);
  if (holder) return { id: holder, state: 'live' };
  const pid = openElsewhere(conversation);
  return pid ? { id, state: 'elsewhere', conversation, pid } : { id, state: 'ended', conversation };
}

/** As `locate`, and throws unless the session can be written to under this very id. */
export async function locateOwn(id: string): Promise<Location> {
  const location = await locate(id);
  if (location.state === 'elsewhere') throw heldElsewhere(location.pid, location.conversation.resumeId);
  if (location.id === id) return location;
  throw new TandemError(
    'unavailable',
    `The live session ${location.id} has gone on with this conversation. Open that.`,
  );
}
