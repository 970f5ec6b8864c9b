import type { Message } from '../../protocol/commands.ts';
import { readList, writeList } from './stored.ts';

/** `isHanded` once the session is known to have had it. `lostAttachments` if it had some that were not stored. */
export type SentMessage = Message & { isHanded?: boolean; lostAttachments?: boolean };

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

  /** Another tab's messages stay stored. Where there is no room for the attachments, the words are still kept. */
  #set(messages: SentMessage[]): void {
    const others = readList<SentMessage>(this.#key).filter(({ messageId }) => !this.find(messageId));
    this.all = messages;
    const words = messages.map(({ attachments, ...rest }) =>
      attachments?.length ? { ...rest, lostAttachments: true } : rest,
    );
    if (!writeList(this.#key, [...others, ...messages])) writeList(this.#key, [...others, ...words]);
  }
}
