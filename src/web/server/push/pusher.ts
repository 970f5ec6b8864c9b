import { basename } from 'node:path';
import { observeSession } from '../../../host/client/open.ts';
import { liveSessionIds } from '../../../host/registry.ts';
import { oneLine } from '../../../lib/text.ts';
import { type Notification, Watcher } from '../../../session/state/notifier.ts';
import type { PushMessage } from '../../protocol/messages.ts';
import type { PageSocket } from '../http/page-socket.ts';
import { sendPush } from './send.ts';
import type { Subscriptions } from './subscriptions.ts';

/** Nothing tells of a new host. This is a look at one folder, and soon enough for a card that must wait 10 s. */
const POLL_MS = 1000;
const TITLE_LENGTH = 80;

/** While any browser has subscribed, follows every live session without keeping it alive, and pushes when it needs its user. */
export class Pusher {
  readonly #subscriptions: Subscriptions;
  readonly #visiblePages: VisiblePages;
  readonly #followed = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(subscriptions: Subscriptions, visiblePages: VisiblePages) {
    this.#subscriptions = subscriptions;
    this.#visiblePages = visiblePages;
    subscriptions.changed.on(() => this.#look());
    this.#look();
  }

  #look(): void {
    clearTimeout(this.#timer);
    if (this.#subscriptions.targets.length === 0) return;
    this.#timer = setTimeout(() => this.#look(), POLL_MS);
    const live = liveSessionIds();
    for (const id of this.#followed) if (!live.includes(id)) this.#followed.delete(id);
    for (const id of live.filter((id) => !this.#followed.has(id))) {
      this.#followed.add(id);
      const forget = (): boolean => this.#followed.delete(id);
      this.#follow(id).then(forget, forget);
    }
  }

  async #follow(sessionId: string): Promise<void> {
    const viewer = await observeSession(sessionId);
    const watcher: Watcher = new Watcher((notification) => void this.#tell(notification, watcher));
    watcher.see({ type: 'status', status: viewer.status });
    await viewer.follow((event) => watcher.see(event)).finally(() => watcher.stop());
  }

  /** What stays open can be told later, once nobody looks. A turn's end is told now or never. */
  async #tell(notification: Notification, watcher: Watcher): Promise<void> {
    const { event, sessionId } = notification;
    const isSeen =
      event === 'turn-end' ? await this.#visiblePages.confirm(sessionId) : this.#visiblePages.has(sessionId);
    if (isSeen) watcher.repeat(notification);
    else await sendPush(this.#subscriptions, messageFor(notification));
  }
}

function messageFor(notification: Notification): PushMessage {
  const { sessionId, title, cwd, message } = notification;
  const cardId = notification.event === 'card' ? notification.card.id : undefined;
  const body = notification.event === 'turn-end' ? `${endingOf(notification.outcome)}: ${message}` : message;
  return { title: oneLine(title || basename(cwd), TITLE_LENGTH), body, sessionId, cardId };
}

function endingOf(outcome: string): string {
  return outcome === 'end_turn' ? 'Done' : 'Stopped';
}

/** Which sessions are on a page that is in sight. */
export class VisiblePages {
  readonly #sessionIds = new Map<PageSocket, string>();

  set(page: PageSocket, sessionId: string | undefined): void {
    if (sessionId === undefined) this.#sessionIds.delete(page);
    else this.#sessionIds.set(page, sessionId);
  }

  /** By each page's last word. A phone that was put away may have had no time for another. */
  has(sessionId: string): boolean {
    return this.#pagesOn(sessionId).length > 0;
  }

  /** Whether one of those pages is still there. */
  async confirm(sessionId: string): Promise<boolean> {
    return (await Promise.all(this.#pagesOn(sessionId).map((page) => page.responds()))).includes(true);
  }

  #pagesOn(sessionId: string): PageSocket[] {
    return [...this.#sessionIds].flatMap(([page, id]) => (id === sessionId ? page : []));
  }
}
