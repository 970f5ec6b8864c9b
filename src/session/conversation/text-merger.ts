// Claude's text comes twice: a line at a time from a hook, and a block at a time from the transcript, which is later,
// complete and in order with the tool calls. No id links the two. Streaming is therefore a head start: what is not
// streamed comes from the transcript, so in any doubt the stream is held back, until `stopWaiting` says otherwise.

export interface Delta {
  messageId: string;
  index: number;
  text: string;
  /** The message's stream has ended, in whatever way. */
  isLast?: boolean;
}

export interface Piece {
  messageId: string;
  text: string;
}

export interface MergedText {
  send(piece: Piece): void;
  /** What was last sent is no part of the answer: Claude dropped it and asked the API again. */
  discard(): void;
}

interface StreamedMessage {
  id: string;
  /** Counts requests to the model. A retry has the number of its first attempt. */
  request: number;
  nextIndex: number;
  /** All that the hook has given. */
  text: string;
  /** How much of it has been sent. */
  sent: number;
  /** The part that was sent and that the transcript has yet to show. */
  ahead: string;
  /** How many of its characters the transcript has shown, not counting white space. */
  recorded: number;
  hasEnded: boolean;
  /** No more of it is streamed. */
  isSilent: boolean;
}

/** Merges both sources of text, so that each character is sent once and in order. It does no I/O. */
export class TextMerger {
  readonly #out: MergedText;
  #request = 0;
  /** Messages that the transcript has not caught up with. Only the first may stream. */
  #queue: StreamedMessage[] = [];
  /** Those that others no longer wait behind, whose records may still come. */
  #overtaken: StreamedMessage[] = [];
  /** The same of the turn before. */
  #leftOver: StreamedMessage[] = [];
  /** Blocks whose stream may still be on its way, with its id once that is known. */
  #unstreamed: { text: string; streamId?: string }[] = [];
  readonly #barriers = new Set<string>();

  constructor(out: MergedText) {
    this.#out = out;
  }

  /** Whether streamed text is, or would be, held back for the transcript. */
  get isWaiting(): boolean {
    return this.#barriers.size > 0 || this.#queue.length > 1;
  }

  /** Whether the reply to the newest request has been streamed to its end, and all of it sent. */
  get isReplyOut(): boolean {
    const message = this.#queue.at(-1);
    if (!message?.hasEnded || message.isSilent || message.request !== this.#request) return false;
    return message.sent === message.text.length || message.text.trim() === '';
  }

  /** False if the transcript has told this already. */
  streamed({ messageId, index, text, isLast = false }: Delta): boolean {
    if (index === 0) {
      const blank = { nextIndex: 0, text: '', sent: 0, ahead: '', recorded: 0, hasEnded: false, isSilent: false };
      this.#queue.push({ ...blank, id: messageId, request: this.#request });
    }
    if (isLast) this.#unstreamed = this.#unstreamed.filter(({ streamId }) => streamId !== messageId);
    const message = this.#queue.find(({ id }) => id === messageId);
    if (!message) return false;
    if (index === message.nextIndex++) message.text += text;
    else message.isSilent = true;
    message.hasEnded = isLast;
    const isNews = !this.#isTold(message);
    this.#flush();
    return isNews;
  }

  recorded(block: Piece): void {
    const fits = (message: StreamedMessage): boolean =>
      overlaps(message.ahead || (message.recorded > 0 ? '' : message.text), block.text);
    const message = [...this.#leftOver, ...this.#overtaken].find(fits) ?? this.#skipTo(fits);
    const ahead = message?.ahead ?? '';
    const rest = ahead.trim() ? block.text.trimStart().slice(ahead.trimStart().length) : block.text;
    if (rest) this.#out.send({ messageId: message && ahead ? message.id : block.messageId, text: rest });
    const own = message && !this.#isTold(message) ? message : undefined;
    if (!own?.hasEnded || own.text.trim().length < block.text.trim().length)
      this.#unstreamed.push({ text: block.text, streamId: own?.id });
    const [first] = this.#queue;
    if (message) this.#catchUp(message, block.text);
    else if (first?.recorded) first.recorded += squeezed(block.text).length;
    // A message that waited and reads the same may be this block's, streamed again by a retry of the same request.
    const mayBeRetry = (waiting: StreamedMessage): boolean => !message || waiting.request === message.request;
    for (const waiting of this.#queue.filter(fits).filter(mayBeRetry)) waiting.isSilent = true;
    this.#flush();
  }

  /** Something that only the transcript will tell comes before any further text. */
  holdUntil(barrier: string): void {
    this.#barriers.add(barrier);
  }

  /** False if nothing was held until then. */
  release(barrier: string): boolean {
    const wasHeld = this.#barriers.delete(barrier);
    if (wasHeld) this.#flush();
    return wasHeld;
  }

  /** Sends all that is held back for a transcript that is not being written. */
  stopWaiting(): void {
    this.#barriers.clear();
    for (this.#flush(); this.#queue.length > 1; this.#flush()) {
      const [first, next] = this.#queue;
      this.#queue.shift();
      if (!first?.ahead.trim()) continue;
      if (first.request === next?.request && !first.isSilent) this.#out.discard();
      else this.#overtaken.push(first);
    }
  }

  /** What is streamed from now on answers another request. */
  beginRequest(): void {
    this.#request++;
  }

  /** No stream of an earlier turn is still to come, though its records may be. */
  beginTurn(): void {
    this.#request++;
    this.#unstreamed = [];
  }

  endTurn(): void {
    this.stopWaiting();
    this.#leftOver = [...this.#overtaken, ...this.#queue].filter(({ ahead }) => ahead.trim());
    this.#overtaken = [];
    this.#queue = [];
  }

  /** The transcript has got past all the text of the turn before. */
  forgetLastTurn(): void {
    this.#leftOver = [];
  }

  /** The first waiting message that fits a block. The transcript has passed over those before it. */
  #skipTo(fits: (message: StreamedMessage) => boolean): StreamedMessage | undefined {
    const position = this.#queue.findIndex(fits);
    const [first] = this.#queue;
    // With no fit, a message that still streams is not dropped: the block may be a command's output.
    const dropped = this.#queue.splice(0, position >= 0 ? position : Number(!!first?.hasEnded && first.ahead !== ''));
    if (dropped.some(({ ahead }) => ahead.trim())) this.#out.discard();
    return position < 0 ? undefined : this.#queue[0];
  }

  #catchUp(message: StreamedMessage, blockText: string): void {
    // The hook joins a message's blocks, so what is left belongs to the next one.
    message.ahead = message.ahead.trimStart().slice(blockText.trimStart().length);
    message.recorded += squeezed(blockText).length;
    message.isSilent = true;
    if (message.ahead.trim()) return;
    message.ahead = '';
    const isOther = (other: StreamedMessage): boolean => other !== message;
    this.#overtaken = this.#overtaken.filter(isOther);
    this.#leftOver = this.#leftOver.filter(isOther);
  }

  /** Whether the transcript gave this message before its stream began, as far as can be told yet. */
  #isTold({ sent, text }: StreamedMessage): boolean {
    return sent === 0 && this.#unstreamed.some((block) => overlaps(text, block.text));
  }

  /** Counts the blocks that the transcript gave before a stream that has now ended. */
  #account(message: StreamedMessage): void {
    const text = squeezed(message.text);
    const own = this.#unstreamed.find((block) => block.text.trim() === message.text.trim());
    this.#unstreamed = this.#unstreamed.filter((block) => block !== own);
    const blocks = own ? [text] : this.#unstreamed.map((block) => squeezed(block.text));
    message.recorded = blocks.reduce((at, block) => (overlaps(text.slice(at), block) ? at + block.length : at), 0);
    message.isSilent = true;
  }

  #flush(): void {
    const message = this.#queue[0];
    if (!message) return;
    const isTold = message.recorded === 0 && this.#isTold(message);
    if (isTold && message.hasEnded) this.#account(message);
    // A quick call's result can be written before the text after that call, which the next message must not overtake.
    if (message.hasEnded && message.recorded > 0 && message.recorded >= squeezed(message.text).length) {
      this.#queue.shift();
      this.#flush();
    }
    if (isTold || message.isSilent || this.#barriers.size > 0 || !message.text.trim()) return;
    const text = message.text.slice(message.sent);
    message.sent += text.length;
    message.ahead += text;
    if (text) this.#out.send({ messageId: message.id, text });
  }
}

function squeezed(text: string): string {
  return text.replace(/\s/g, '');
}

/** Whether one text is the beginning of the other. */
function overlaps(streamed: string, block: string): boolean {
  const [a, b] = [streamed.trimStart(), block.trimStart()];
  return a !== '' && b !== '' && (a.startsWith(b) || b.startsWith(a));
}
