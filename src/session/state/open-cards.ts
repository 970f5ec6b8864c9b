import { alreadyAnswered, type Failure, TandemError } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { quoted } from '../../lib/text.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { Card } from '../../model/cards.ts';
import { type CardOutcome, describeCardOutcome } from '../../model/outcomes.ts';
import type { EventLog } from './event-log.ts';

/** How many closed cards can still tell a late reply what their answer was. */
const REMEMBERED_OUTCOMES = 500;

/** The cards that viewers see, and what came of the earlier ones. They follow Claude's waits. */
export class OpenCards {
  readonly changed = new Emitter();
  readonly #eventLog: EventLog;
  readonly #open = new Map<string, Card>();
  readonly #outcomes = new Map<string, CardOutcome>();

  constructor(eventLog: EventLog) {
    this.#eventLog = eventLog;
  }

  get all(): Card[] {
    return [...this.#open.values()];
  }

  /** How the card was closed. With `wait`, an open one is waited for until that aborts. */
  async outcome(cardId: string, wait?: AbortSignal): Promise<CardOutcome | undefined> {
    if (wait) await this.changed.until(() => !this.#open.has(cardId), { signal: wait });
    return this.#outcomes.get(cardId);
  }

  raise(card: Card): void {
    log.info(`raised ${card.kind} card ${card.id}${card.warning ? ', with a warning' : ''}`);
    this.#open.set(card.id, card);
    this.#eventLog.add({ type: 'card', card });
    this.changed.emit();
  }

  /** For a card that went up before its text was whole. */
  explain(cardId: string, explanation: string, isWhole: boolean): void {
    const card = this.#open.get(cardId);
    if (!card?.warning || (card.explanation === explanation && !isWhole)) return;
    this.#open.set(cardId, { ...card, explanation, warning: isWhole ? undefined : card.warning });
    this.#eventLog.add({ type: 'card-text', cardId, explanation, isWhole });
  }

  withdraw(cardId: string, outcome: CardOutcome, viewerId?: string): void {
    if (!this.#open.delete(cardId)) return;
    log.info(`closed card ${cardId}`);
    this.#outcomes.set(cardId, outcome);
    for (const old of [...this.#outcomes.keys()].slice(0, -REMEMBERED_OUTCOMES)) this.#outcomes.delete(old);
    this.#eventLog.add({ type: 'card-closed', cardId, outcome, viewerId });
    this.changed.emit();
  }

  /** The reply that closed this card did not get to Claude. */
  retract(cardId: string, error: Failure): void {
    this.#outcomes.set(cardId, { type: 'failed', error });
    this.#eventLog.add({ type: 'notice', level: 'warning', text: error.message, lostReplyTo: cardId });
  }

  /** The error for a reply to a card that is not open. */
  notOpen(cardId: string): TandemError {
    const outcome = this.#outcomes.get(cardId);
    if (outcome) return alreadyAnswered(describeCardOutcome(outcome));
    return new TandemError('not-found', `There is no open card ${quoted(cardId)}.`);
  }
}
