// Claude's text comes twice: a line at a time from a hook, and a block at a time from the transcript, which is later,
// complete and in order with the tool calls. No id links the two. Streaming is therefore only ever a head start: what
// is not streamed comes from the transcript, so in any doubt the stream is held back.

export interface Delta {
  messageId: string;
  index: number;
  text: string;
}

export interface Piece {
  messageId: string;
  text: string;
}

interface StreamedMessage {
  id: string;
  nextIndex: number;
  /** All that the hook has given. */
  text: string;
  /** How much of it has been sent. */
  sent: number;
  /** The part that was sent and that the transcript has yet to show. */
  ahead: string;
  /** No more of it is streamed. */
  isSilent: boolean;
}

/** Merges both sources of one turn's text, so that each character is sent once and in order. It does no I/O. */
export class TextMerger {
  readonly #send: (piece: Piece) => void;
  /** Messages that the transcript has not caught up with. Only the first may stream. */
  #queue: StreamedMessage[] = [];
  /** Streamed in part and then passed over by the transcript, as when a request is retried. */
  #abandoned: StreamedMessage[] = [];
  /** Blocks whose stream may still be on its way. */
  readonly #unstreamed: string[] = [];
  readonly #barriers = new Set<string>();

  constructor(send: (piece: Piece) => void) {
    this.#send = send;
  }

  streamed({ messageId, index, text }: Delta): void {
    if (index === 0) this.#queue.push({ id: messageId, nextIndex: 0, text: '', sent: 0, ahead: '', isSilent: false });
    const message = this.#queue.find(({ id }) => id === messageId);
    if (!message) return;
    if (index === message.nextIndex++) message.text += text;
    else message.isSilent = true;
    this.#flush();
  }

  recorded(block: Piece): void {
    const fits = (message: StreamedMessage): boolean => overlaps(message.ahead || message.text, block.text);
    const position = this.#queue.findIndex(fits);
    const passedOver = this.#queue.splice(0, position < 0 ? this.#queue.length : position);
    const message = position < 0 ? this.#abandoned.find(({ ahead }) => overlaps(ahead, block.text)) : this.#queue[0];
    this.#abandoned.push(...passedOver.filter(({ ahead }) => ahead));

    const ahead = message?.ahead ?? '';
    const rest = ahead.trim() ? block.text.trimStart().slice(ahead.trimStart().length) : block.text;
    if (rest) this.#send({ messageId: message && ahead ? message.id : block.messageId, text: rest });
    if (!ahead || message?.text.trim() !== block.text.trim()) this.#unstreamed.push(block.text);
    if (message) this.#catchUp(message, block.text);
    // A message that waited and reads the same may be this block's, streamed again by a retry.
    for (const waiting of this.#queue.filter(fits)) waiting.isSilent = true;
    this.#flush();
  }

  /** Something that only the transcript will tell comes before any further text. */
  holdUntil(barrier: string): void {
    this.#barriers.add(barrier);
  }

  release(barrier: string): void {
    if (this.#barriers.delete(barrier)) this.#flush();
  }

  #catchUp(message: StreamedMessage, blockText: string): void {
    // The hook joins a message's blocks, so what is left belongs to the next one.
    message.ahead = message.ahead.trimStart().slice(blockText.trimStart().length);
    message.isSilent = true;
    if (message.ahead.trim()) return;
    this.#queue = this.#queue.filter((other) => other !== message);
    this.#abandoned = this.#abandoned.filter((other) => other !== message);
  }

  #flush(): void {
    const message = this.#queue[0];
    if (!message || message.isSilent || this.#barriers.size > 0) return;
    if (message.sent === 0) {
      if (!message.text.trim()) return;
      const told = this.#unstreamed.findIndex((block) => overlaps(message.text, block));
      message.isSilent = told >= 0;
      if (message.isSilent) return;
    }
    const text = message.text.slice(message.sent);
    message.sent += text.length;
    message.ahead += text;
    if (text) this.#send({ messageId: message.id, text });
  }
}

/** Whether one text is the beginning of the other. */
function overlaps(streamed: string, block: string): boolean {
  const [a, b] = [streamed.trimStart(), block.trimStart()];
  return a !== '' && b !== '' && (a.startsWith(b) || b.startsWith(a));
}
