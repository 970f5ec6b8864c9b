import type { ListSessionsRequest, ListSessionsResponse } from '@agentclientprotocol/sdk/unstable';
import { stopSession } from '../../host/client/connect.ts';
import { liveSessionOn } from '../../host/client/holder.ts';
import { hostPid } from '../../host/registry.ts';
import { invalidInput, TandemError } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import { isSessionId } from '../../model/session.ts';
import { archivedSessionIds, setArchived } from '../../store/archive.ts';
import { deleteConversation, findConversation, openElsewhere } from '../../store/history.ts';
import { listConversations } from '../../store/history-list.ts';
import { absolutePath, isFolder } from './spec.ts';

const ARCHIVE_FILTERS = new Map([
  ['exclude', [false]],
  ['include', [false, true]],
  ['only', [true]],
]);

export async function listSessions({ cwd, cursor, archived }: ListSessionsRequest): Promise<ListSessionsResponse> {
  const wanted = ARCHIVE_FILTERS.get(archived ?? 'exclude');
  if (!wanted) throw invalidInput(`archived is one of ${quoted(...ARCHIVE_FILTERS.keys())}.`);
  const archive = archivedSessionIds();
  const { conversations, nextCursor } = await listConversations({
    cwd: cwd ? absolutePath(cwd, 'cwd') : undefined,
    only: (id) => wanted.includes(archive.has(id)),
    cursor: cursor ?? undefined,
  });
  return {
    sessions: conversations.map(({ id, cwd, title, updatedAt }) => ({
      sessionId: id,
      cwd,
      title,
      updatedAt,
      archived: archive.has(id),
    })),
    nextCursor,
  };
}

/** Fails unless the session can be joined or resumed. Gives the folder that its conversation belongs to, if any. */
export async function resumableFolder(sessionId: string): Promise<string | undefined> {
  if (hostPid(sessionId) !== undefined) return undefined;
  const conversation = await findConversation(sessionId);
  if (!conversation) throw noSuchSession(sessionId);
  const holder = liveSessionOn(conversation);
  if (holder && holder !== sessionId)
    throw new TandemError('unavailable', `The live session ${holder} has gone on with this conversation. Load that.`);
  const pid = openElsewhere(conversation);
  if (pid === undefined) return isFolder(conversation.cwd) ? conversation.cwd : undefined;
  throw new TandemError(
    'unavailable',
    `Claude Code (pid ${pid}) has this conversation open. Quit it there, or go on in a fork: use your editor's fork, ` +
      `or run "tandem run -- --resume ${conversation.resumeId} --fork-session" and load that.`,
  );
}

/** A live session ends first, for all of its viewers, or its Claude would write the transcript again. */
export async function deleteSession(sessionId: string): Promise<void> {
  if (!isSessionId(sessionId)) return;
  await stopSession(sessionId);
  await deleteConversation(sessionId);
  setArchived(sessionId, false);
}

export async function assertExists(sessionId: string): Promise<void> {
  const isLive = isSessionId(sessionId) && hostPid(sessionId) !== undefined;
  if (!isLive && !(await findConversation(sessionId))) throw noSuchSession(sessionId);
}

function noSuchSession(sessionId: string): TandemError {
  return new TandemError('not-found', `There is no session ${sessionId}. Start a new one.`);
}
