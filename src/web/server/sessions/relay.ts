import type { Viewer } from '../../../host/client/viewer.ts';
import type { FeedPosition } from '../../../host/protocol.ts';
import type { SessionEvent } from '../../../model/events.ts';
import { isLost } from '../../../model/messages.ts';
import { type Past, replaySession } from '../../../store/replay.ts';
import type { ComposerStatus } from '../../protocol/messages.ts';
import type { PageSocket } from '../http/page-socket.ts';

/** In characters of JSON. A transcript can reach hundreds of megabytes, which no phone would survive. */
const MAX_SIZE = 24 * 1024 * 1024;
/** Small enough that a slow connection shows signs of life between two parts. */
const PART_SIZE = 128 * 1024;

const CUT: SessionEvent = {
  type: 'notice',
  level: 'info',
  text: 'This conversation is too long for the page, so its beginning is left out. Claude Code has all of it.',
};

/** Sends a conversation that has no host. */
export async function sendStored(
  page: PageSocket,
  conversation: Past,
  stored: ComposerStatus | undefined,
): Promise<void> {
  const history = new HistoryTail();
  for await (const event of replaySession(conversation)) history.add(event);
  await sendHistory(page, history);
  await page.send({ type: 'loaded', stored });
}

/** Brings a page up to date with a live session, and gives the position to relay from. */
export async function catchUp(page: PageSocket, viewer: Viewer, cursor?: string): Promise<FeedPosition> {
  const known = positionOf(cursor);
  if (known && viewer.canResume(known)) {
    await page.send({ type: 'resumed', viewerId: viewer.id });
    return known;
  }
  const history = new HistoryTail();
  await viewer.replay((event) => history.add(event));
  for (const message of viewer.messagesAtJoin) if (!isLost(message)) history.add({ type: 'message', message });
  for (const card of viewer.cardsAtJoin) history.add({ type: 'card', card });
  await sendHistory(page, history);
  await page.send({
    type: 'loaded',
    live: { status: viewer.status, cursor: cursorOf(viewer.position), viewerId: viewer.id },
  });
  return viewer.position;
}

/** Passes on each event until the viewer's connection ends. Calls `drop` for that where the page needs its history anew. */
export async function relay(
  page: PageSocket,
  viewer: Viewer,
  from: FeedPosition,
  drop: () => void,
): Promise<'ended' | 'outdated'> {
  let expected = from.next;
  let inStep = true;
  await viewer.follow(async (event: SessionEvent) => {
    if (!inStep) return;
    inStep = viewer.position.next === ++expected && event.type !== 'rewound';
    if (inStep) await page.send({ type: 'event', event, cursor: cursorOf(viewer.position) });
    else drop();
  }, from);
  return inStep ? 'ended' : 'outdated';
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

/** Collects a replay in parts of a size fit to send, and keeps as much of its end as a browser can hold. */
export class HistoryTail {
  readonly #parts: { events: SessionEvent[]; size: number }[] = [];
  #size = 0;
  #cut = false;
  #tasks: SessionEvent | undefined;

  parts(): SessionEvent[][] {
    const opening = [...(this.#cut ? [CUT] : []), ...(this.#tasks ? [this.#tasks] : [])];
    return [opening, ...this.#parts.map(({ events }) => events)];
  }

  add(event: SessionEvent): void {
    if (event.type === 'tasks') {
      this.#tasks = event;
      return;
    }
    const size = JSON.stringify(event).length;
    const last = this.#parts.at(-1);
    if (last && last.size + size <= PART_SIZE) {
      last.events.push(event);
      last.size += size;
    } else this.#parts.push({ events: [event], size });
    for (this.#size += size; this.#size > MAX_SIZE; this.#cut = true) this.#size -= this.#parts.shift()?.size ?? 0;
  }
}
