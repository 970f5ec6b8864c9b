import { setTimeout as sleep } from 'node:timers/promises';
import { listLiveSessions } from '../../../host/client/connect.ts';
import type { LiveSession } from '../../../host/protocol.ts';
import { messageOf } from '../../../lib/errors.ts';
import { oneLine } from '../../../lib/text.ts';
import { Emitter } from '../../../lib/waiting.ts';
import { cardSummary } from '../../../model/cards.ts';
import { listConversations } from '../../../store/history-list.ts';
import type { ListedSession, SessionListing } from '../../protocol.ts';

/** Hosts tell only their viewers of a change, and a viewer would keep every session alive. So the list asks. */
const POLL_MS = 1000;
/** Ended sessions change when a live one comes or goes, and otherwise only through a plain `claude`. */
const RECENT_POLL_MS = 15_000;
const MAX_RECENT = 20;
const ASKS_LENGTH = 160;

/** Keeps the list of the user's sessions, for as long as a page watches it. It joins none of them. */
export class Directory {
  readonly #listed = new Emitter<SessionListing>();
  #watchers = 0;
  #polling = false;
  #recent: { liveIds: string; at: number; sessions: ListedSession[] } | undefined;

  /** Calls `listener` with every look, changed or not. Returns the function that ends that. */
  watch(listener: (listing: SessionListing) => void): () => void {
    const unsubscribe = this.#listed.on(listener);
    this.#watchers++;
    // A page decides where to open from its first list, so that one is fresh and does not wait for the next poll.
    void this.#look().then(listener);
    if (!this.#polling) void this.#poll();
    return () => {
      unsubscribe();
      this.#watchers--;
    };
  }

  async #poll(): Promise<void> {
    this.#polling = true;
    for (await sleep(POLL_MS); this.#watchers > 0; await sleep(POLL_MS)) this.#listed.emit(await this.#look());
    this.#polling = false;
  }

  async #look(): Promise<SessionListing> {
    const { sessions: live, unreadable } = await listLiveSessions();
    const problems = unreadable.map(({ problem }) => problem);
    const recent = await this.#recentBeside([...live, ...unreadable].map(({ id }) => id)).catch((error: unknown) => {
      problems.push(`Ended sessions cannot be listed: ${messageOf(error)}`);
      return [];
    });
    const waitingFirst = live.toSorted((a, b) => Number(b.state === 'waiting') - Number(a.state === 'waiting'));
    return { sessions: [...waitingFirst.map(listed), ...recent], problems };
  }

  async #recentBeside(ids: string[]): Promise<ListedSession[]> {
    const liveIds = ids.toSorted().join();
    if (this.#recent?.liveIds === liveIds && Date.now() - this.#recent.at < RECENT_POLL_MS)
      return this.#recent.sessions;
    const { conversations } = await listConversations({ limit: MAX_RECENT + ids.length });
    const sessions = conversations
      .filter(({ id }) => !ids.includes(id))
      .slice(0, MAX_RECENT)
      .map(({ id, title, cwd, updatedAt }): ListedSession => {
        return { id, title, cwd, state: 'ended', usedAt: Date.parse(updatedAt) };
      });
    this.#recent = { liveIds, at: Date.now(), sessions };
    return sessions;
  }
}

function listed({ id, title, cwd, state, cards: [card] }: LiveSession): ListedSession {
  return { id, title, cwd, state, asks: card && oneLine(cardSummary(card), ASKS_LENGTH) };
}
