import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Viewer } from '../host/viewer.ts';
import type { SessionEvent, TurnOutcome } from '../model/events.ts';
import type { SessionStatus } from '../model/session.ts';
import type { ShowMenu } from './cards/buttons.ts';
import { OpenCards } from './cards/open-cards.ts';
import { type Client, sendUpdates } from './client.ts';
import { Conversation } from './conversation.ts';
import { type Pickers, pickersFor } from './pickers.ts';
import { type Surroundings, statusUpdates } from './status.ts';

/** Shows one session in one client. Each method queues its frames at once, and resolves when they are written. */
export class Presenter {
  readonly cards: OpenCards;
  readonly #send: (updates: SessionUpdate[]) => Promise<void>;
  readonly #conversation: Conversation;
  #shown: Partial<Surroundings> = {};

  constructor(sessionId: string, client: Client, showMenu: ShowMenu) {
    this.#send = (updates) => sendUpdates(client, sessionId, updates);
    this.#conversation = new Conversation(client.can);
    const { calls } = this.#conversation;
    this.cards = new OpenCards({ sessionId, client, calls, send: this.#send, say: (text) => this.say(text) }, showMenu);
  }

  /** The pickers for a response, which need no update afterwards. */
  pickers(status: SessionStatus): Pickers {
    const pickers = pickersFor(status);
    this.#shown = { ...this.#shown, ...pickers };
    return pickers;
  }

  status(status: SessionStatus): Promise<void> {
    const before = this.#shown;
    const after = { ...pickersFor(status), title: status.title, usage: status.usage };
    this.#shown = after;
    return this.#send(statusUpdates(before, after));
  }

  async event(event: SessionEvent, viewer: Viewer, when: 'live' | 'stored'): Promise<void> {
    switch (event.type) {
      case 'card':
        // A card may be for a call that the client has yet to hear of, or has heard of before a hook rewrote it.
        if ('call' in event.card) void this.event({ type: 'tool', call: event.card.call }, viewer, when);
        return this.cards.raise(event.card, viewer);
      case 'card-closed':
        return this.cards.withdraw(event.cardId, event.outcome);
      case 'status':
        return this.status(event.status);
      case 'tool-output':
        return this.#send(this.#conversation.calls.output(event.callId, event.data));
      case 'turn-end':
        return this.#endTurn(event.outcome, viewer.status);
      default:
        if (event.type === 'user' && event.viewerId === viewer.id) return this.#conversation.endText();
        return this.#send(this.#conversation[when](event));
    }
  }

  /** What a user must not miss is message text for every client, as a notice may fade. */
  say(text: string): Promise<void> {
    return this.#send(this.#conversation.stored({ type: 'notice', level: 'warning', text }));
  }

  /** Nothing runs any more, so nothing may look as if it did. */
  settle(outcome: string): Promise<void> {
    this.cards.withdrawAll(outcome);
    return this.#send(this.#conversation.calls.failAll());
  }

  async #endTurn(outcome: TurnOutcome, { state }: SessionStatus): Promise<void> {
    const cancelled = 'stopReason' in outcome && outcome.stopReason === 'cancelled';
    const workGoesOn = this.cards.any || (state === 'working' && !cancelled);
    if (!workGoesOn) await this.settle('The turn has ended.');
  }
}
