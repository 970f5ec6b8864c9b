import type { Call } from '../record.ts';
import { check } from './fault.ts';

/** The limits that Tandem promises. */
const ANY_WAIT_MS = 2000;
const AFTER_TEXT_MS = 250;
const UNFINISHED_QUESTION_MS = 60_000;
/** Tandem names no limit for taking a card back. Claude's status file alone can lag by this much. */
const STALE_CARD_MS = 1000;

/** One look at a session from outside Tandem. */
export interface Look {
  now: number;
  /** From Claude's own status file. Undefined where no Claude runs. */
  status: string | undefined;
  /** The calls that the model has heard no result of, of the present round. */
  pending: Call[];
  /** The calls whose cards are open in the editor. */
  open: Call[];
  cardsSoFar: number;
}

/** Holds the cards to Claude's waits, look by look. */
export class WaitWatch {
  private uncoveredSince: number | undefined;
  private readonly staleSince = new Map<Call, number>();
  private cardsSoFar = 0;

  /** `slackMs` is added to each limit. */
  constructor(private readonly slackMs: number) {}

  see(look: Look) {
    this.checkWaitHasCard(look);
    this.checkCardsHaveWaits(look);
  }

  private checkWaitHasCard({ now, status, pending, open, cardsSoFar }: Look) {
    const unasked = pending.filter(({ mustAsk, card, message }) => mustAsk && !card && !message.isDiscarded);
    // The status stays `busy` while a background agent's hook is held, so there the model's clock tells.
    const agentWaits = unasked.some(
      ({ message }) => message.isAgents && message.request.endedAt && !message.round.disruptedBy,
    );
    // A card can come and go between two looks.
    const isCovered = open.length > 0 || cardsSoFar > this.cardsSoFar;
    this.cardsSoFar = cardsSoFar;
    this.uncoveredSince = (status === 'waiting' || agentWaits) && !isCovered ? (this.uncoveredSince ?? now) : undefined;
    const since = this.uncoveredSince;
    if (since === undefined) return;

    const dueAt = Math.max(...(unasked.length > 0 ? unasked : [undefined]).map((call) => cardIsDueAt(since, call)));
    check(now <= dueAt + this.slackMs, 'wait without a card', () => {
      const what = unasked.map(({ id, shape }) => `${id} (${shape.kind})`).join(', ') || 'something that is no call';
      return `Claude has waited ${Math.round(now - since)} ms for ${what}, and the limit is ${Math.round(dueAt - since)}`;
    });
  }

  private checkCardsHaveWaits({ now, status, pending, open }: Look) {
    for (const call of open) {
      const waits = status === 'waiting' || (status === 'busy' && call.message.isAgents);
      if (waits && pending.includes(call)) this.staleSince.delete(call);
      else if (!this.staleSince.has(call)) this.staleSince.set(call, now);
      const ms = Math.round(now - (this.staleSince.get(call) ?? now));
      const detail = `${call.id} has been open for ${ms} ms while Claude is ${status ?? 'gone'}`;
      check(ms <= STALE_CARD_MS + this.slackMs, 'card without a wait', detail);
    }
  }
}

function cardIsDueAt(since: number, call: Call | undefined) {
  if (!call) return since + ANY_WAIT_MS;
  const { message, shape, explanation } = call;
  const atTheLatest =
    since + (shape.kind === 'question' || shape.kind === 'plan' ? UNFINISHED_QUESTION_MS : ANY_WAIT_MS);
  const { endedAt } = message.request;
  if (endedAt === undefined) return atTheLatest;
  // Only the last of the main conversation's text shows that a stream has ended.
  const showsItsEnd = explanation && !message.isAgents;
  return Math.min(atTheLatest, Math.max(since, endedAt) + (showsItsEnd ? AFTER_TEXT_MS : ANY_WAIT_MS));
}
