import { messageOf } from '../../../lib/errors.ts';
import type { Message, SessionCommand } from '../../protocol/commands.ts';
import { Observable } from '../state/observable.ts';
import { readList, writeList } from '../state/stored.ts';
import { Disconnected } from './link.ts';

/** `lostImages` if it had some that were not stored. */
type KeptMessage = Message & { lostImages?: boolean };

export interface OutboxOptions {
  sessionId: string;
  request(command: SessionCommand): Promise<unknown>;
  /** Claude will never have this message. */
  giveBack(message: KeptMessage, reason: string): void;
}

/** The messages that have left the box and that Claude does not have yet. They outlast a reload. */
export class Outbox extends Observable {
  waiting: Message[];
  /** Goes up with each message sent from this page. */
  sent = 0;
  readonly #options: OutboxOptions;
  readonly #awaited = new Set<string>();
  readonly #taken = new Set<string>();
  readonly #givenBack = new Set<string>();

  /** For the first message of a session whose page is about to open. */
  static begin(sessionId: string, message: Message): void {
    store(sessionId, [message]);
  }

  constructor(options: OutboxOptions) {
    super();
    this.#options = options;
    this.waiting = readList(keyOf(options.sessionId));
  }

  has(messageId: string): boolean {
    return this.waiting.some((message) => message.messageId === messageId);
  }

  /** Whether it came from this browser's box. */
  isOwn(messageId: string): boolean {
    return this.has(messageId) || this.#taken.has(messageId) || this.#lastTaken[0]?.messageId === messageId;
  }

  send(message: Message): void {
    this.sent++;
    this.#set([...this.waiting, message]);
    void this.#await(message, { type: 'send', ...message });
  }

  /** Asks what came of each. None is sent again: by now that may no longer be what the user wants. */
  catchUp(returned: ReadonlyMap<string, string>): void {
    for (const message of [...this.#lastTaken, ...this.waiting]) {
      const reason = returned.get(message.messageId);
      if (reason) this.giveBack(message, reason);
    }
    for (const message of this.waiting) void this.#await(message, { type: 'receipt', messageId: message.messageId });
  }

  /** Also for a message that Claude had, and has let go of again. Both its receipt and an event may tell. */
  giveBack(message: Message, reason: string): void {
    if (!this.#givenBack.has(message.messageId)) this.#options.giveBack(message, reason);
    this.#givenBack.add(message.messageId);
    if (this.#lastTaken[0]?.messageId === message.messageId) this.forgetTaken();
  }

  /** Its turn is over, so it can no longer come back. */
  forgetTaken(): void {
    writeList(lastTakenKey(this.#options.sessionId), []);
  }

  get #lastTaken(): Message[] {
    return readList(lastTakenKey(this.#options.sessionId));
  }

  async #await(message: Message, command: SessionCommand): Promise<void> {
    if (this.#awaited.has(message.messageId)) return;
    this.#awaited.add(message.messageId);
    try {
      await this.#options.request(command);
      this.#taken.add(message.messageId);
      if (!this.#givenBack.has(message.messageId)) writeList(lastTakenKey(this.#options.sessionId), wordsOf([message]));
    } catch (error) {
      if (error instanceof Disconnected) return;
      this.giveBack(message, messageOf(error));
    } finally {
      this.#awaited.delete(message.messageId);
    }
    this.#set(this.waiting.filter((other) => other !== message));
  }

  #set(messages: Message[]): void {
    this.waiting = messages;
    store(this.#options.sessionId, messages);
    this.changed();
  }
}

function keyOf(sessionId: string): string {
  return `outbox:${sessionId}`;
}

/** A stop before any reply takes it back, maybe while the page is away. Its images are not kept for that. */
function lastTakenKey(sessionId: string): string {
  return `taken:${sessionId}`;
}

function wordsOf(messages: KeptMessage[]): KeptMessage[] {
  return messages.map(({ images, ...words }) => (images?.length ? { ...words, lostImages: true } : words));
}

/** Where there is no room for the images, the words are still kept. */
function store(sessionId: string, messages: Message[]): void {
  if (!writeList(keyOf(sessionId), messages)) writeList(keyOf(sessionId), wordsOf(messages));
}
