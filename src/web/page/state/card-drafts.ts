import { Observable } from './observable.ts';
import { readList, writeList } from './stored.ts';

export interface CardDraft<Value = unknown> {
  cardId: string;
  /** As the card's fields hold it. */
  value: Value;
  /** The same for a person, or for Claude. */
  words: string;
}

/** What the user has typed or picked on one session's cards. Each stays until it is sent, or the user lets it go. */
export class CardDrafts extends Observable {
  all: CardDraft[];
  readonly #key: string;
  readonly #underWay = new Set<string>();

  constructor(sessionId: string) {
    super();
    this.#key = `cards:${sessionId}`;
    this.all = readList(this.#key);
  }

  valueFor<Value>(cardId: string): Value | undefined {
    return this.all.find((draft) => draft.cardId === cardId)?.value as Value | undefined;
  }

  /** Those whose cards have closed without them. */
  leftBehind(openIds: string[]): CardDraft[] {
    return this.all.filter(({ cardId, words }) => words && !openIds.includes(cardId) && !this.#underWay.has(cardId));
  }

  set(draft: CardDraft): void {
    this.#store([...this.#allBut(draft.cardId), draft]);
  }

  remove(cardId: string): void {
    this.#store(this.#allBut(cardId));
  }

  /** A card closes before the reply that closed it is confirmed, and its draft is not left behind meanwhile. */
  async sendWith(cardId: string, reply: Promise<unknown>): Promise<void> {
    this.#underWay.add(cardId);
    try {
      await reply;
      this.remove(cardId);
    } finally {
      this.#underWay.delete(cardId);
      this.changed();
    }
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
