import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Viewer } from '../../host/client/viewer.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { SessionStatus } from '../../model/session.ts';
import type { ShowMenu } from '../cards/buttons.ts';
import { OpenCards } from '../cards/open-cards.ts';
import { type Client, sendUpdates } from '../client.ts';
import { Conversation } from '../updates/conversation.ts';
import { type Pickers, pickersFor } from '../updates/pickers.ts';
import { type Surroundings, statusUpdates, surroundings } from '../updates/status.ts';
import type { Offers } from './offers.ts';

type TurnEnd = Extract<SessionEvent, { type: 'turn-end' }>;

/** Shows one session in one client. Each method queues its frames at once, and resolves when they are written. */
export class Presenter {
  readonly cards: OpenCards;
  readonly #send: (updates: SessionUpdate[]) => Promise<void>;
  readonly #offers: Pick<Offers, 'catalog'>;
  readonly #conversation: Conversation;
  #status: SessionStatus | undefined;
  #shown: Partial<Surroundings> = {};

  constructor(sessionId: string, client: Client, showMenu: ShowMenu, offers: Pick<Offers, 'catalog'>) {
    this.#send = (updates) => sendUpdates(client, sessionId, updates);
    this.#offers = offers;
    this.#conversation = new Conversation(client.can);
    const { calls } = this.#conversation;
    this.cards = new OpenCards({ sessionId, client, calls, send: this.#send, say: (text) => this.say(text) }, showMenu);
  }

  /** The client is about to draw the session anew, and has nothing of what it was sent. */
  startOver(): void {
    this.cards.withdrawAll('The session was loaded again.');
    this.#conversation.forget();
    this.#shown = {};
  }

  /** The pickers for a response, which need no update afterwards. */
  pickers(status: SessionStatus): Pickers {
    const pickers = pickersFor(status, this.#offers.catalog);
    this.#shown = { ...this.#shown, ...pickers };
    return pickers;
  }

  /** Brings all around the conversation up to date. */
  async status(status = this.#status): Promise<void> {
    if (!status) return;
    const before = this.#shown;
    const after = surroundings(status, this.#offers.catalog);
    this.#status = status;
    this.#shown = after;
    await this.#send(statusUpdates(before, after));
  }

  /** An event from before the client joined. */
  stored(event: SessionEvent): Promise<void> {
    return this.#send(this.#conversation.stored(event));
  }

  async live(event: SessionEvent, viewer: Viewer): Promise<void> {
    switch (event.type) {
      case 'card':
        // A card may be for a call that the client has yet to hear of, or has heard of before a hook rewrote it.
        if ('call' in event.card) void this.live({ type: 'tool', call: event.card.call }, viewer);
        return this.cards.raise(event.card, viewer);
      case 'card-closed':
        return this.cards.withdraw(event.cardId, event.outcome);
      case 'status':
        return this.status(event.status);
      case 'turn-end':
        return this.#endTurn(event, viewer);
      default:
        if (event.type === 'user' && event.viewerId === viewer.id) return this.#conversation.passOverOwnMessage();
        return this.#send(this.#conversation.live(event));
    }
  }

  /** What a user must not miss is message text for every client, as a notice may fade. */
  say(text: string): Promise<void> {
    return this.stored({ type: 'notice', level: 'warning', text });
  }

  /** Nothing runs any more, so nothing may look as if it did. */
  settle(outcome: string): Promise<void> {
    this.cards.withdrawAll(outcome);
    return this.#send(this.#conversation.calls.failAll());
  }

  async #endTurn({ outcome, promptId }: TurnEnd, viewer: Viewer): Promise<void> {
    // The client's own turn gets its error as the response.
    if ('error' in outcome && !viewer.awaits(promptId)) await this.say(outcome.error.message);
    const cancelled = 'stopReason' in outcome && outcome.stopReason === 'cancelled';
    const workGoesOn = this.cards.any || (viewer.status.state === 'working' && !cancelled);
    if (!workGoesOn) await this.settle('The turn has ended.');
  }
}
