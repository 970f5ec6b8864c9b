import { alreadyAnswered, invalidInput, messageOf, TandemError } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { quoted } from '../../lib/text.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { Card, Reply } from '../../model/cards.ts';
import { describeAnswers } from '../../model/questions.ts';
import type { Feed } from '../state/event-log.ts';

/** How many closed cards can still tell a late reply what their answer was. */
const REMEMBERED_OUTCOMES = 500;

/** What stands behind a card. */
export interface Asker {
  /** Withdraws the card if Claude no longer waits for it. Called just before a reply is taken. */
  verify?(): void;
  /** Gets the reply to Claude. What it returns is added to the outcome. */
  settle(reply: Reply): undefined | Promise<string | undefined>;
}

/** The open cards. The first reply to each wins. */
export class Cards {
  readonly changed = new Emitter();
  readonly #feed: Feed;
  readonly #open = new Map<string, { card: Card; asker: Asker }>();
  readonly #outcomes = new Map<string, string>();

  constructor(feed: Feed) {
    this.#feed = feed;
  }

  get all(): Card[] {
    return [...this.#open.values()].map(({ card }) => card);
  }

  has(cardId: string): boolean {
    return this.#open.has(cardId);
  }

  /** How the card was closed. With `wait`, an open one is waited for until that aborts. */
  async outcome(cardId: string, wait?: AbortSignal): Promise<string | undefined> {
    if (wait) await this.changed.until(() => !this.has(cardId), { signal: wait });
    return this.#outcomes.get(cardId);
  }

  raise(card: Card, asker: Asker): void {
    log.info(`raised ${card.kind} card ${card.id}`);
    this.#open.set(card.id, { card, asker });
    this.#feed.add({ type: 'card', card });
    this.changed.emit();
  }

  withdraw(cardId: string, outcome: string, viewerId?: string): void {
    if (!this.#open.delete(cardId)) return;
    log.info(`closed card ${cardId}`);
    this.#outcomes.set(cardId, outcome);
    for (const old of [...this.#outcomes.keys()].slice(0, -REMEMBERED_OUTCOMES)) this.#outcomes.delete(old);
    this.#feed.add({ type: 'card-closed', cardId, outcome, viewerId });
    this.changed.emit();
  }

  withdrawAll(outcome: string): void {
    for (const cardId of [...this.#open.keys()]) this.withdraw(cardId, outcome);
  }

  async reply(cardId: string, given: Reply, viewerId?: string): Promise<string> {
    this.#open.get(cardId)?.asker.verify?.();
    const open = this.#open.get(cardId);
    if (!open) throw this.#notOpen(cardId);
    const reply = checkReply(open.card, given);
    const outcome = outcomeOf(open.card, reply);
    this.withdraw(cardId, outcome, viewerId);
    try {
      return [outcome, await open.asker.settle(reply)].filter(Boolean).join(' ');
    } catch (error) {
      this.#outcomes.set(cardId, messageOf(error));
      this.#feed.add({ type: 'notice', level: 'warning', text: messageOf(error) });
      throw error;
    }
  }

  #notOpen(cardId: string): TandemError {
    const outcome = this.#outcomes.get(cardId);
    if (outcome) return alreadyAnswered(outcome);
    return new TandemError('not-found', `There is no card ${quoted(cardId)}. "tandem permit ls" lists the open ones.`);
  }
}

/** The reply in its plainest form. Throws for one that does not fit the card, which then stays open. */
function checkReply(card: Card, reply: Reply): Reply {
  const misfit = invalidInput(`That reply does not fit a ${card.kind} card.`);
  switch (reply.type) {
    case 'refuse':
      return reply;
    case 'option': {
      const option = card.options.find(({ id }) => id === reply.optionId);
      if (!option)
        throw invalidInput(
          `This card has no option ${quoted(reply.optionId)}. It has ${quoted(...card.options.map(({ id }) => id))}.`,
        );
      if (reply.input && card.kind !== 'permission') throw misfit;
      return option.effect === 'refuse' ? { type: 'refuse' } : reply;
    }
    case 'answers': {
      if (card.kind !== 'question' || reply.answers.length !== card.questions.length) throw misfit;
      const fits = card.questions.every(({ options, multiSelect }, index) => {
        const picked = reply.answers[index]?.picked ?? [];
        return (
          (multiSelect || picked.length <= 1) && picked.every((pick) => options.some(({ label }) => label === pick))
        );
      });
      if (fits) return reply;
      throw misfit;
    }
    case 'form':
      if (card.kind === 'form') return reply;
      throw misfit;
    case 'in-chat':
      if (card.kind !== 'permission' && card.kind !== 'plan') return reply;
      throw misfit;
    default:
      throw misfit;
  }
}

function outcomeOf(card: Card, reply: Reply): string {
  switch (reply.type) {
    case 'answers': {
      const answers = card.kind === 'question' ? describeAnswers(card.questions, reply.answers) : [];
      return answers.length > 0 ? `Answered: ${answers.join('; ')}.` : 'Skipped.';
    }
    case 'option': {
      const label = card.options.find(({ id }) => id === reply.optionId)?.label ?? '';
      return `Chose ${quoted(label)}${reply.input ? ', with edited input' : ''}.`;
    }
    case 'form':
      return 'The form was sent.';
    case 'in-chat':
      return card.kind === 'question' ? 'Claude will ask in plain text.' : 'Left unanswered.';
    case 'refuse':
      return reply.message ? `Refused, with the message ${quoted(reply.message)}.` : 'Refused.';
  }
}
