import { TandemError } from '../../lib/errors.ts';
import { checkoutOf } from '../../lib/git/repository.ts';
import { shortSessionId } from '../../model/session.ts';
import { removeWorktree } from '../../store/worktrees.ts';
import { listLiveSessions } from './connect.ts';
import { locate } from './locate.ts';

/** Removes an ended session's worktree and branch, and says what went. The conversation stays. */
export async function removeSessionWorktree(sessionId: string): Promise<string> {
  const location = await locate(sessionId);
  if (location.state === 'none')
    throw new TandemError('not-found', 'It has no conversation, and no worktree that Tandem knows of.');
  if (location.state === 'live') throw inUse(`It is live. End it first: tandem stop ${shortSessionId(location.id)}`);
  if (location.state === 'elsewhere') throw inUse(`A Claude Code (pid ${location.pid}) has it open. Quit that first.`);
  const { conversation } = location;
  const other = (await listLiveSessions()).sessions.find(
    ({ cwd }) => conversation.worktree && checkoutOf(cwd)?.root === conversation.worktree.path,
  );
  if (other) throw inUse(`The live session ${shortSessionId(other.id)} works in its worktree. End that first.`);
  return removeWorktree(conversation);
}

function inUse(message: string): TandemError {
  return new TandemError('unavailable', message);
}
