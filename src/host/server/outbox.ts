import { checkPrompt } from '../../claude/keyboard/prompt-text.ts';
import { TandemError } from '../../lib/errors.ts';
import { type Pending, pending } from '../../lib/waiting.ts';
import type { SessionEvent, TurnOutcome } from '../../model/events.ts';
import type { Session } from '../../session/session.ts';
import type { Request } from '../../session/turn/turn.ts';
import type { Delivery } from '../protocol.ts';
import type { Presence } from './presence.ts';

interface Message {
  viewerId: string;
  isSent: boolean;
  report: Pending<Delivery>;
  release(): void;
}

/** Messages whose sender does not stay. Each waits its turn, settles no card, and keeps the session alive. */
export class Outbox {
  readonly #session: Session;
  readonly #presence: Presence;
  /** By prompt id, oldest first, until the end of each one's turn. */
  readonly #messages = new Map<string, Message>();

  constructor(session: Session, presence: Presence) {
    this.#session = session;
    this.#presence = presence;
    session.feed.added.on((event) => this.#take(event));
  }

  /** How many have yet to reach Claude. */
  get queued(): number {
    return this.#unsent.length;
  }

  /** Resolves as soon as Claude has the message or something stands in its way. Fails if Claude did not take it. */
  send(request: Required<Request>): Promise<Delivery> {
    const { cards, status, turns } = this.#session;
    checkPrompt(request.prompt);
    const report = pending<Delivery>();
    if (status.current.state === 'working' || cards.all.length > 0) report.resolve('queued');
    const { promptId, viewerId } = request;
    this.#messages.set(promptId, { viewerId, isSent: false, report, release: this.#presence.hold() });
    turns.enqueue(request);
    return report.promise;
  }

  get #unsent(): Message[] {
    return [...this.#messages.values()].filter(({ isSent }) => !isSent);
  }

  #take(event: SessionEvent): void {
    if (event.type === 'card') for (const { report } of this.#unsent) report.resolve('queued');
    if (event.type === 'turn-end' && event.promptId) this.#end(event.promptId, event.outcome);
    const message = event.type === 'user' && this.#unsent.find(({ viewerId }) => viewerId === event.viewerId);
    if (!message) return;
    message.isSent = true;
    message.report.resolve('sent');
  }

  #end(promptId: string, outcome: TurnOutcome): void {
    const message = this.#messages.get(promptId);
    if (!message) return;
    this.#messages.delete(promptId);
    message.release();
    const { code, message: cause } =
      'error' in outcome ? outcome.error : ({ code: 'unavailable', message: 'The turn was cancelled.' } as const);
    message.report.reject(new TandemError(code, `The message was not sent. ${cause}`));
  }
}
