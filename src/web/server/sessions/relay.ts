import type { Viewer } from '../../../host/client/viewer.ts';
import type { FeedPosition } from '../../../host/protocol.ts';
import { type SessionEvent, STOP_MESSAGES } from '../../../model/events.ts';
import { replayHistory, type StoredConversation } from '../../../store/history.ts';
import { lastProblem } from '../../../store/last-turn.ts';
import { readOutcomes } from '../../../store/outcomes.ts';
import type { PageSocket } from '../http/page-socket.ts';
import { HistoryTail } from './history-tail.ts';

/** Sends a conversation that has no host. */
export async function sendStored(page: PageSocket, { id, transcripts, cwd }: StoredConversation): Promise<void> {
  const history = new HistoryTail(readOutcomes(id));
  for await (const event of replayHistory(transcripts, cwd)) history.add(event);
  addLastProblem(history, id);
  await sendHistory(page, history);
  await page.send({ type: 'loaded' });
}

/** Brings a page up to date with a live session, and gives the position to relay from. */
export async function catchUp(page: PageSocket, viewer: Viewer, cursor?: string): Promise<FeedPosition> {
  const known = positionOf(cursor);
  if (known && viewer.canResume(known)) {
    await page.send({ type: 'resumed', viewerId: viewer.id });
    return known;
  }
  const history = new HistoryTail(readOutcomes(viewer.status.id));
  await viewer.replay((event) => history.add(event));
  if (viewer.status.state === 'idle') addLastProblem(history, viewer.status.id);
  await sendHistory(page, history);
  await page.send({ type: 'history', events: viewer.cardsAtJoin.map((card) => ({ type: 'card', card })) });
  await page.send({
    type: 'loaded',
    live: { status: viewer.status, cursor: cursorOf(viewer.position), viewerId: viewer.id },
  });
  return viewer.position;
}

/** Passes on each event until the viewer's connection ends, which it does at once if the host has lost some. */
export async function relay(page: PageSocket, viewer: Viewer, from: FeedPosition): Promise<'ended' | 'fell-behind'> {
  let expected = from.next;
  let inStep = true;
  await viewer.follow(async (event: SessionEvent) => {
    inStep &&= viewer.position.next === ++expected;
    await (inStep ? page.send({ type: 'event', event, cursor: cursorOf(viewer.position) }) : viewer.drop());
  }, from);
  return inStep ? 'ended' : 'fell-behind';
}

/** No transcript says that Claude Code was killed, or that the session was stopped in mid-turn. */
function addLastProblem(history: HistoryTail, sessionId: string): void {
  const message = lastProblem(sessionId);
  if (message && !Object.values(STOP_MESSAGES).includes(message))
    history.add({ type: 'turn-end', outcome: { error: { code: 'claude-failed', message } } });
}

async function sendHistory(page: PageSocket, history: HistoryTail): Promise<void> {
  for (const events of history.parts()) await page.send({ type: 'history', events });
}

function cursorOf({ feedId, next }: FeedPosition): string {
  return `${feedId}:${next}`;
}

function positionOf(cursor = ''): FeedPosition | undefined {
  const [, feedId, next] = /^(.+):(\d+)$/.exec(cursor) ?? [];
  return feedId ? { feedId, next: Number(next) } : undefined;
}
