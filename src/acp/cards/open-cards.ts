import type { Viewer } from '../../host/client/viewer.ts';
import { hasCode, messageOf } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import type { Card, Reply } from '../../model/cards.ts';
import type { CardOutcome } from '../../model/outcomes.ts';
import { withOutcome } from '../updates/content.ts';
import { type Asking, alreadyAnswered, closingWords, type Stage } from './asking.ts';
import type { ShowMenu } from './buttons.ts';
import { askWithForm } from './forms.ts';
import { FRESH_START } from './fresh-start.ts';
import { askWithButtons } from './menus.ts';

/** A reply that the session turns down brings the card again, but not for ever to a client that presses by itself. */
const BUTTON_TRIES = 3;

type Host = Pick<Viewer, 'reply' | 'abstain'>;

/** The cards of one session that this client has been shown, each from its raising to its closing. */
export class OpenCards {
  readonly #stageOf: (card: Card) => Stage;
  readonly #show: ShowMenu;
  readonly #open = new Map<string, AbortController>();

  constructor(stageOf: (card: Card) => Stage, show: ShowMenu) {
    this.#stageOf = stageOf;
    this.#show = show;
  }

  get any(): boolean {
    return this.#open.size > 0;
  }

  /** Returns at once: the conversation goes on while a card waits. */
  raise(card: Card, host: Host): void {
    if (this.#open.has(card.id)) return;
    const closing = new AbortController();
    this.#open.set(card.id, closing);
    this.#ask({ ...this.#stageOf(card), card, signal: closing.signal }, host).catch((error: unknown) => {
      log.error('asking failed', error);
      host.abstain(card.id);
    });
  }

  withdraw(cardId: string, outcome?: CardOutcome): void {
    this.#open.get(cardId)?.abort({ outcome });
    this.#open.delete(cardId);
  }

  /** Without an outcome the cards stay open in the session, and are about to be raised again. */
  withdrawAll(outcome?: CardOutcome): void {
    for (const cardId of this.#open.keys()) this.withdraw(cardId, outcome);
  }

  /** A form, then buttons. A client that fails on both has abstained, which is no refusal. */
  async #ask(asking: Asking, host: Host): Promise<void> {
    const form = await askWithForm(asking);
    if (asking.signal.aborted || (form && (await submit(asking, form, host)))) return;
    for (let tries = 0; tries < BUTTON_TRIES; tries++) {
      const reply = await askWithButtons(this.#show, asking);
      if (asking.signal.aborted || (reply && (await submit(asking, reply, host)))) return;
      if (!reply) break;
    }
    host.abstain(asking.card.id);
  }
}

/** Whether the card needs no more asking. */
async function submit({ card, signal, say, turn, calls, send }: Asking, reply: Reply, host: Host): Promise<boolean> {
  try {
    const startsFresh = card.kind === 'plan' && reply === FRESH_START.means;
    await (startsFresh ? turn.startFresh(card) : host.reply(card.id, reply));
    if (startsFresh) {
      // Claude records a refusal, which is not what the user did.
      calls.standInFor(card.call.id);
      send(calls.end(card.call.id, { status: 'completed', title: withOutcome(card.title, FRESH_START.name) }));
    }
    return true;
  } catch (error) {
    if (hasCode(error, 'host-lost')) return true;
    const lost = hasCode(error, 'already-answered');
    say(lost ? alreadyAnswered(card, signal.aborted ? closingWords(signal) : messageOf(error)) : messageOf(error));
    return lost || signal.aborted;
  }
}
