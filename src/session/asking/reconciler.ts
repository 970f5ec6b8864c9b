import { invalidInput, messageOf } from '../../lib/errors.ts';
import type { Card, Reply } from '../../model/cards.ts';
import { checkReply, outcomeOf } from '../../model/replies/check-reply.ts';
import type { OpenCards } from '../state/open-cards.ts';

/** Nothing announces that a time is up, and a watcher is told of a write a little late. */
const AGAIN_MS = 10;

/** Something that Claude needs a person for. A new kind of card is a new kind of wait. */
export interface Wait {
  /** Its card, or `undefined` while that is kept back, as it is for the text before it. */
  card(): Card | undefined;
  /** That text as it is now, for a card that went up before it was whole. */
  text?(): { explanation: string; isWhole: boolean };
  /** Why it cannot take this reply. Its card then stays. */
  objection?(reply: Reply): string | undefined;
  /** Gets the reply to Claude, and ends the wait before it returns. What it gives is added to the outcome. */
  settle(reply: Reply): Promise<string | undefined>;
  /** Why it is over, for the viewers. */
  readonly outcome?: string;
}

/** Keeps one open card for each wait and no other, whatever the turn is doing. Nothing else raises or withdraws one. */
export class Reconciler {
  readonly #cards: OpenCards;
  readonly #waits: () => Wait[];
  readonly #raised = new Map<Wait, Card>();
  #timer: NodeJS.Timeout | undefined;
  #isReconciling = false;

  /** `waits` gives all that Claude waits for now, each as the same object for as long as it lasts. */
  constructor(cards: OpenCards, waits: () => Wait[]) {
    this.#cards = cards;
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

  /** The first reply to a card wins. Resolves with the outcome once Claude has it. */
  async reply(cardId: string, given: Reply, viewerId?: string): Promise<string> {
    const [wait, card] = [...this.#raised].find(([, { id }]) => id === cardId) ?? [];
    if (!wait || !card) throw this.#cards.notOpen(cardId);
    const reply = checkReply(card, given);
    const objection = wait.objection?.(reply);
    if (objection) throw invalidInput(objection);
    const outcome = outcomeOf(card, reply);
    // A listener to the cards must not find the wait still there, and give it another.
    this.#isReconciling = true;
    this.#raised.delete(wait);
    this.#cards.withdraw(cardId, outcome, viewerId);
    const settling = wait.settle(reply);
    this.#isReconciling = false;
    try {
      return [outcome, await settling].filter(Boolean).join(' ');
    } catch (error) {
      this.#cards.retract(cardId, messageOf(error));
      throw error;
    }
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
    this.#cards.raise(card);
  }

  #update(wait: Wait, card: Card): void {
    const text = card.warning ? wait.text?.() : undefined;
    if (text?.isWhole) this.#raised.set(wait, { ...card, warning: undefined });
    if (text) this.#cards.explain(card.id, text.explanation, text.isWhole);
  }

  #withdraw(wait: Wait, { id }: Card): void {
    this.#raised.delete(wait);
    this.#cards.withdraw(id, wait.outcome ?? 'Claude no longer waits for this.');
  }
}
