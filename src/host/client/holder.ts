import { claudeIdOf } from '../../claude/transcript/file/locations.ts';
import { findConversation, type StoredConversation } from '../../store/history.ts';
import { transcriptsOf } from '../../store/session-records.ts';
import { hostPid, liveSessionIds } from '../registry.ts';

/** The session to open for this id, if that is live or has a conversation. */
export async function sessionHolding(id: string | undefined): Promise<string | undefined> {
  if (id === undefined || hostPid(id) !== undefined) return id;
  const conversation = await findConversation(id);
  return conversation && (liveSessionOn(conversation) ?? id);
}

/** `/clear` and `/resume` give Claude another id than its session's, and Claude names its own when it exits. */
export function liveSessionOn({ resumeId }: StoredConversation): string | undefined {
  return liveSessionIds().find((live) => claudeIdOfLive(live) === resumeId);
}

export function claudeIdOfLive(sessionId: string): string {
  return claudeIdOf(transcriptsOf(sessionId).at(-1)?.path ?? '');
}
