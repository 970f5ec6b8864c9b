import { claudeIdOf } from '../claude/transcript/locations.ts';
import { findConversation } from '../session/history.ts';
import { transcriptsOf } from '../session/store.ts';
import { hostPid, liveSessionIds } from './registry.ts';

/** `/clear` and `/resume` give Claude another id than its session's, and Claude names its own when it exits. */
export async function sessionHolding(id: string | undefined): Promise<string | undefined> {
  if (id === undefined || hostPid(id) !== undefined) return id;
  const conversation = await findConversation(id);
  if (!conversation) return undefined;
  const isOnIt = (live: string): boolean =>
    claudeIdOf(transcriptsOf(live).at(-1)?.path ?? '') === conversation.resumeId;
  return liveSessionIds().find(isOnIt) ?? id;
}
