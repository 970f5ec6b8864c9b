import type { ListSessionsRequest, ListSessionsResponse } from '@agentclientprotocol/sdk/unstable';
import { stopSession } from '../../host/client/connect.ts';
import { type Location, locate } from '../../host/client/locate.ts';
import { invalidInput, TandemError } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import { isSessionId } from '../../model/session.ts';
import { deleteConversation } from '../../store/history.ts';
import { archivedSessionIds, listConversations, setArchived } from '../../store/history-list.ts';
import { absolutePath } from './spec.ts';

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

/** A live session ends first, for all of its viewers, or its Claude would write the transcript again. */
export async function deleteSession(sessionId: string): Promise<void> {
  if (!isSessionId(sessionId)) return;
  await stopSession(sessionId);
  await deleteConversation(sessionId);
  setArchived(sessionId, false);
}

export async function assertExists(sessionId: string): Promise<Location> {
  const location = await locate(sessionId);
  if (location.state !== 'none') return location;
  throw new TandemError('not-found', `There is no session ${sessionId}. Start a new one.`);
}
