import { isRecord } from '../../../lib/fields.ts';
import type { CardOutcome, Verdict } from '../../../model/outcomes.ts';
import { Shared } from './observable.ts';
import { readList, writeList } from './stored.ts';

export interface CardDraft {
  cardId: string;
  /** As the card's fields hold it. */
  value?: unknown;
  /** `value` in words, for a person or for Claude. */
  words: string;
  /** The reply that has left with it, until the page knows whether that arrived. */
  sent?: Verdict;
}

/** What the user has typed or picked on one session's cards. Each stays until it is sent, or the user lets it go. */
export class CardDrafts extends Shared {
  all: CardDraft[] = [];
  readonly #key: string;

  constructor(sessionId: string) {
    super();
    this.#key = `cards:${sessionId}`;
    this.load();
  }

  find(cardId: string): CardDraft | undefined {
    return this.all.find((draft) => draft.cardId === cardId);
  }

  /** The drafts whose cards have closed without them. */
  leftBehind(openIds: string[]): CardDraft[] {
    return this.all.filter(({ cardId, words }) => words && !openIds.includes(cardId));
  }

  change(cardId: string, change: Partial<CardDraft>): void {
    this.#store([...this.#allBut(cardId), { cardId, words: '', ...this.find(cardId), ...change }]);
  }

  remove(cardId: string): void {
    this.#store(this.#allBut(cardId));
  }

  /** A card's outcome tells that the reply has arrived, also where its confirmation was lost. */
  noteClosed(cardId: string, outcome: CardOutcome): void {
    const draft = this.find(cardId);
    if (draft && (!draft.words || inKeyOrder(draft.sent) === inKeyOrder(outcome))) this.remove(cardId);
  }

  protected get keys(): string[] {
    return [this.#key];
  }

  protected load(): void {
    this.all = readList(this.#key);
  }

  #allBut(cardId: string): CardDraft[] {
    return this.all.filter((draft) => draft.cardId !== cardId);
  }

  #store(drafts: CardDraft[]): void {
    this.all = drafts;
    writeList(this.#key, drafts);
    this.changed();
  }
}

function inKeyOrder(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort()) : part,
  );
}
