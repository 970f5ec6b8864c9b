import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import type { Viewer } from '../../host/client/viewer.ts';
import type { Card } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import { isLost, type Message } from '../../model/messages.ts';
import { isCancelled } from '../../model/outcomes.ts';
import type { SessionStatus, SlashCommand } from '../../model/session.ts';
import { addTokens, type Tokens } from '../../model/tokens.ts';
import type { OwnTurn, Stage } from '../cards/asking.ts';
import type { ShowMenu } from '../cards/buttons.ts';
import { OpenCards } from '../cards/open-cards.ts';
import { type Client, sendUpdates } from '../client.ts';
import { Conversation, planUpdate } from '../updates/conversation.ts';
import { type Pickers, pickersFor } from '../updates/pickers.ts';
import { type SessionInfo, sessionInfo, statusUpdates } from '../updates/status.ts';
import { Subagents } from '../updates/subagents.ts';
import type { Offers } from './offers.ts';

type TurnEnd = Extract<SessionEvent, { type: 'turn-end' }>;

/** ACP cannot take back what a client was sent. */
const AFTER_REWIND = 'Claude has forgotten the turns that were rewound. Load the session again to see it without them.';

/** Shows one session in one client. Each method queues its frames at once, and resolves when they are written. */
export class Presenter {
  readonly cards: OpenCards;
  readonly #client: Client;
  readonly #subagents: Subagents;
  readonly #offers: Pick<Offers, 'catalog'>;
  readonly #conversation: Conversation;
  #status: SessionStatus | undefined;
  #liveCommands: SlashCommand[] | undefined;
  #shown: Partial<SessionInfo> = {};
  #tokens: Tokens | undefined;

  constructor(sessionId: string, client: Client, showMenu: ShowMenu, offers: Pick<Offers, 'catalog'>, turn: OwnTurn) {
    this.#client = client;
    this.#subagents = new Subagents(sessionId, client.can.subagents);
    this.#offers = offers;
    this.#conversation = new Conversation(client.can);
    this.cards = new OpenCards((card) => this.#stageOf(card, turn), showMenu);
  }

  /** The client is about to draw the session anew, and has nothing of what it was sent. */
  startOver(): void {
    this.cards.withdrawAll();
    this.#conversation.forget();
    this.#subagents.forget();
    this.#shown = {};
  }

  /** The pickers for a response, which need no update afterwards. */
  pickers(status: SessionStatus): Pickers {
    const pickers = pickersFor(status, this.#offers.catalog, this.#client.can);
    this.#shown = { ...this.#shown, ...pickers };
    return pickers;
  }

  joined({ status, commands }: Viewer): Promise<void> {
    this.#liveCommands = commands;
    return this.status(status);
  }

  /** Brings all around the conversation up to date. */
  async status(status = this.#status): Promise<void> {
    if (!status) return;
    const before = this.#shown;
    const offered = { catalog: this.#offers.catalog, liveCommands: this.#liveCommands };
    const after = sessionInfo(status, offered, this.#client.can);
    this.#status = status;
    if (status.usage) this.#client.account.noteUsage(status.usage);
    this.#shown = after;
    void sendUpdates(this.#client, this.#subagents.stoppable((status.background ?? []).map(({ callId }) => callId)));
    await this.#send([...statusUpdates(before, after), ...this.#conversation.thinking(status.thinking === true)]);
  }

  /** An event from before the client joined. */
  stored(event: SessionEvent): Promise<void> {
    const inOwnSession = event.type === 'subagent-text' && this.#subagents.words(event);
    return inOwnSession ? sendUpdates(this.#client, inOwnSession) : this.#send(this.#conversation.stored(event));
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
      case 'commands':
        this.#liveCommands = event.commands;
        return this.status();
      case 'rewound':
        // The client that asked for it drops those turns itself.
        return event.viewerId === viewer.id ? undefined : this.say(AFTER_REWIND);
      case 'subagent-text':
        return this.stored(event);
      case 'message':
        if (event.message.viewerId === viewer.id && event.message.state === 'queued')
          return this.#conversation.passOverOwnMessage();
        return isToldByResponse(event.message, viewer) ? undefined : this.stored(event);
      default:
        if (event.type === 'user' && event.viewerId === viewer.id)
          return this.#send(this.#conversation.ownMessage(event));
        return this.#send(this.#conversation.live(event));
    }
  }

  /** What a user must not miss is message text for every client, as a notice may fade. */
  say(text: string): Promise<void> {
    return this.stored({ type: 'notice', level: 'warning', text });
  }

  /** Nothing runs any more, so nothing may look as if it did. Only a background command outlasts its turn. */
  settle(ended: 'turn' | 'session'): Promise<void> {
    this.cards.withdrawAll({ type: ended === 'turn' ? 'dropped' : 'claude-ended' });
    const failed = this.#conversation.calls.failAll({ background: ended === 'session' });
    return this.#send([...this.#conversation.thinking(false), ...failed]);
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

  async #endTurn({ outcome, messageIds, tokens }: TurnEnd, viewer: Viewer): Promise<void> {
    if (tokens && viewer.awaits(messageIds)) this.#tokens = addTokens(this.#tokens, tokens);
    // The client's own turn gets its error as the response.
    if ('error' in outcome && !viewer.awaits(messageIds)) await this.say(outcome.error.message);
    const workGoesOn = this.cards.any || (viewer.status.state === 'working' && !isCancelled(outcome));
    if (!workGoesOn) await this.settle('turn');
  }
}

/** A prompt that is cancelled, or fails, tells its sender so itself. */
function isToldByResponse(message: Message, viewer: Viewer): boolean {
  if (!isLost(message) || message.state === 'unknown' || !viewer.awaits([message.id])) return false;
  return message.setback.type === 'cancelled' || message.setback.type === 'failed';
}

function parentOf(card: Card): string | undefined {
  return 'call' in card ? card.call.parentId : undefined;
}
