import { failureOf, invalidInput } from '../../lib/errors.ts';
import type { Card, Reply } from '../../model/cards.ts';
import type { CardOutcome } from '../../model/outcomes.ts';
import { checkReply, verdictOf } from '../../model/replies/check-reply.ts';
import type { Emit } from '../stream/events.ts';

/** Nothing announces that a time is up, and a watcher is told of a write a little late. */
const AGAIN_MS = 10;

export const MAY_STILL_BE_WRITING =
  'Claude may still be writing its message, so some of its explanation may be missing. It is shown as it comes.';

/** Something that Claude needs a person for. A new kind of card is a new kind of wait. */
export interface Wait {
  /** Its card, or `undefined` while that is kept back, as it is for the text before it. */
  card(): Card | undefined;
  /** The text before the wait as it is now, for a card that went up before it was whole. */
  text?(): { explanation: string; isWhole: boolean };
  /** Resolves once it is sure that Claude still waits, or once the wait is over. */
  confirm?(): Promise<unknown>;
  /** Why it cannot take this reply. Its card then stays. */
  objection?(reply: Reply): string | undefined;
  /** Gets the reply to Claude, and ends the wait before it first yields. */
  settle(reply: Reply): Promise<void>;
  /** Why it is over. */
  outcome?: CardOutcome;
}

/** Keeps one open card for each wait and no other, whatever the turn is doing. Nothing else raises or withdraws one. */
export class Reconciler {
  readonly #emit: Emit;
  readonly #waits: () => Wait[];
  readonly #raised = new Map<Wait, Card>();
  #timer: NodeJS.Timeout | undefined;
  #isReconciling = false;

  /** `waits` gives all that Claude waits for now, each as the same object for as long as it lasts. */
  constructor(emit: Emit, waits: () => Wait[]) {
    this.#emit = emit;
    this.#waits = waits;
  }

  /** Call it whenever a wait may have begun or ended. */
  reconcile(): void {
    // Asking a wait for its card reads the transcript, whose news can lead back here.
    if (!this.#isReconciling && this.#compare()) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.reconcile();
    }, AGAIN_MS);
  }

  /** The first reply to a card wins. Resolves once Claude has it, or with `undefined` if the card is not open. */
  async reply(cardId: string, given: Reply, viewerId?: string): Promise<CardOutcome | undefined> {
    const [wait, card] = [...this.#raised].find(([, { id }]) => id === cardId) ?? [];
    if (!wait || !card) return undefined;
    const reply = checkReply(card, given);
    await wait.confirm?.();
    this.reconcile();
    if (!this.#raised.has(wait)) return undefined;
    const objection = wait.objection?.(reply);
    if (objection) throw invalidInput(objection);
    const outcome = verdictOf(card, reply);
    // A listener must not find the wait still there, and give it another card.
    this.#isReconciling = true;
    this.#raised.delete(wait);
    this.#emit({ type: 'wait-ended', cardId, outcome, viewerId });
    const settling = wait.settle(reply);
    this.#isReconciling = false;
    await settling.catch((error: unknown) => {
      this.#emit({ type: 'reply-failed', cardId, error: failureOf(error) });
      throw error;
    });
    return outcome;
  }

  /** True if every wait has its card. */
  #compare(): boolean {
    this.#isReconciling = true;
    try {
      const waits = this.#waits();
      for (const [wait, card] of this.#raised) {
        if (waits.includes(wait)) this.#update(wait, card);
        else this.#withdraw(wait, card);
      }
      for (const wait of waits.filter((each) => !this.#raised.has(each))) this.#raise(wait);
      return waits.every((wait) => this.#raised.has(wait));
    } finally {
      this.#isReconciling = false;
    }
  }

  #raise(wait: Wait): void {
    const card = wait.card();
    if (!card || wait.outcome !== undefined) return;
    this.#raised.set(wait, card);
    this.#emit({ type: 'wait-began', card });
  }

  #update(wait: Wait, card: Card): void {
    const text = card.warning ? wait.text?.() : undefined;
    if (text?.isWhole) this.#raised.set(wait, { ...card, warning: undefined });
    if (text) this.#emit({ type: 'wait-explained', cardId: card.id, ...text });
  }

  #withdraw(wait: Wait, { id }: Card): void {
    this.#raised.delete(wait);
    this.#emit({ type: 'wait-ended', cardId: id, outcome: wait.outcome ?? { type: 'dropped' } });
  }
}
