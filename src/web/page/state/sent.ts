import type { Message } from '../../protocol/commands.ts';
import { readList, writeList } from './stored.ts';

/** `isHanded` once the session is known to have had it. `lostImages` if it had some that were not stored. */
export type SentMessage = Message & { isHanded?: boolean; lostImages?: boolean };

/** What this browser has sent, for as long as it may have to go back into the box. It outlasts a reload. */
export class Sent {
  all: SentMessage[];
  readonly #key: string;

  constructor(sessionId: string) {
    this.#key = `outbox:${sessionId}`;
    this.all = readList(this.#key);
  }

  find(id: string): SentMessage | undefined {
    return this.all.find(({ messageId }) => messageId === id);
  }

  add(message: SentMessage): void {
    this.#set([...this.all, message]);
  }

  markHanded(id: string): void {
    const message = this.find(id);
    if (message && !message.isHanded)
      this.#set(this.all.map((each) => (each === message ? { ...message, isHanded: true } : each)));
  }

  forget(id: string): void {
    this.#set(this.all.filter(({ messageId }) => messageId !== id));
  }

  /** Where there is no room for the images, the words are still kept. */
  #set(messages: SentMessage[]): void {
    this.all = messages;
    const words = messages.map(({ images, ...rest }) => (images?.length ? { ...rest, lostImages: true } : rest));
    if (!writeList(this.#key, messages)) writeList(this.#key, words);
  }
}
