import type { Reply } from '../../../model/cards.ts';

/** How a card's fields keep what is in them, and how they answer. */
export interface Answering {
  /** What was last given to `keep`, also before a reload. */
  kept<Value>(): Value | undefined;
  /** `words` is what to show, or to send with a message, should the card close without this. */
  keep(value: unknown, words: string): void;
  /** With `leavesDraft` the reply does not carry all that was kept, which the user is then shown. */
  reply(answer: Reply, leavesDraft?: boolean): void;
}
