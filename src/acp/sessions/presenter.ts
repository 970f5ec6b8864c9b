import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Viewer } from '../../host/client/viewer.ts';
import type { Card } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { SessionStatus } from '../../model/session.ts';
import { addTokens, type Tokens } from '../../model/tokens.ts';
import type { OwnTurn, Stage } from '../cards/asking.ts';
import type { ShowMenu } from '../cards/buttons.ts';
import { OpenCards } from '../cards/open-cards.ts';
import { type Client, sendUpdates } from '../client.ts';
import { Conversation, planUpdate } from '../updates/conversation.ts';
import { type Pickers, pickersFor } from '../updates/pickers.ts';
import { type Surroundings, statusUpdates, surroundings } from '../updates/status.ts';
import { Subagents } from '../updates/subagents.ts';
import type { Offers } from './offers.ts';

type TurnEnd = Extract<SessionEvent, { type: 'turn-end' }>;

/** Shows one session in one client. Each method queues its frames at once, and resolves when they are written. */
export class Presenter {
  readonly cards: OpenCards;
  readonly #client: Client;
  readonly #subagents: Subagents;
  readonly #offers: Pick<Offers, 'catalog' | 'commands'>;
  readonly #conversation: Conversation;
  #status: SessionStatus | undefined;
  #shown: Partial<Surroundings> = {};
  #tokens: Tokens | undefined;

  constructor(
    sessionId: string,
    client: Client,
    showMenu: ShowMenu,
    offers: Pick<Offers, 'catalog' | 'commands'>,
    turn: OwnTurn,
  ) {
    this.#client = client;
    this.#subagents = new Subagents(sessionId, client.can.subagents);
    this.#offers = offers;
    this.#conversation = new Conversation(client.can);
    this.cards = new OpenCards((card) => this.#stageOf(card, turn), showMenu);
  }

  /** The client is about to draw the session anew, and has nothing of what it was sent. */
  startOver(): void {
    this.cards.withdrawAll('The session was loaded again.');
    this.#conversation.forget();
    this.#subagents.forget();
    this.#shown = {};
  }

  /** The pickers for a response, which need no update afterwards. */
  pickers(status: SessionStatus): Pickers {
    const pickers = pickersFor(status, this.#offers.catalog, this.#client.can.toggles);
    this.#shown = { ...this.#shown, ...pickers };
    return pickers;
  }

  /** Brings all around the conversation up to date. */
  async status(status = this.#status): Promise<void> {
    if (!status) return;
    const before = this.#shown;
    const after = surroundings(status, this.#offers, this.#client.can.toggles);
    this.#status = status;
    this.#shown = after;
    void sendUpdates(this.#client, this.#subagents.stoppable((status.background ?? []).map(({ callId }) => callId)));
    await this.#send([...statusUpdates(before, after), ...this.#conversation.thinking(status.thinking === true)]);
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
        void sendUpdates(this.#client, this.#subagents.cardRaised(event.card.id, parentOf(event.card)));
        return this.cards.raise(event.card, viewer);
      case 'card-closed':
        this.cards.withdraw(event.cardId, event.outcome);
        return sendUpdates(this.#client, this.#subagents.cardClosed(event.cardId));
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
    return this.#send([...this.#conversation.thinking(false), ...this.#conversation.calls.failAll()]);
  }

  /** What the client's own turns have used since this was last asked. */
  takeTokens(): Tokens | undefined {
    const tokens = this.#tokens;
    this.#tokens = undefined;
    return tokens;
  }

  /** For a plan that was approved in a way that Claude's own call does not show. */
  plan(text: string): Promise<void> {
    return this.#send(this.#client.can.plans ? [planUpdate(text)] : []);
  }

  #send(updates: SessionUpdate[]): Promise<void> {
    return sendUpdates(
      this.#client,
      updates.flatMap((update) => this.#subagents.address(update)),
    );
  }

  #stageOf(card: Card, turn: OwnTurn): Stage {
    const client = this.#client;
    const sessionId = this.#subagents.sessionUnder(parentOf(card));
    return {
      sessionId,
      client,
      turn,
      calls: this.#conversation.calls,
      send: (updates) =>
        sendUpdates(
          client,
          updates.map((update) => ({ sessionId, update })),
        ),
      say: (text) => this.say(text),
    };
  }

  async #endTurn({ outcome, promptId, tokens }: TurnEnd, viewer: Viewer): Promise<void> {
    if (tokens && viewer.awaits(promptId)) this.#tokens = addTokens(this.#tokens, tokens);
    // The client's own turn gets its error as the response.
    if ('error' in outcome && !viewer.awaits(promptId)) await this.say(outcome.error.message);
    const cancelled = 'stopReason' in outcome && outcome.stopReason === 'cancelled';
    const workGoesOn = this.cards.any || (viewer.status.state === 'working' && !cancelled);
    if (!workGoesOn) await this.settle('The turn has ended.');
  }
}

function parentOf(card: Card): string | undefined {
  return 'call' in card ? card.call.parentId : undefined;
}
