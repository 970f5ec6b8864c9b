import { RECORD_STALLED_MS } from '../../claude/timing.ts';
import { Debounce, Emitter } from '../../lib/waiting.ts';
import type { EventLog } from '../state/event-log.ts';
import { type Delta, type Piece, TextMerger } from './text-merger.ts';

/** A card carries this much of the text before it: about a screenful. */
const EXPLANATION_LENGTH = 2000;
const DISCARDED = 'The API failed in mid-reply. Claude Code has discarded the unfinished text above, and asked again.';

/** The end of a reply's stream, once all of its text has been sent. */
export interface StreamEnd {
  at: number;
  /** If no call had come by then, the stream may have been an attempt that Claude went on to discard. */
  isAfterCall: boolean;
}

/** What Claude writes in the main conversation. It waits for the transcript to keep the order, but never for long. */
export class ClaudesWords {
  readonly changed = new Emitter();
  readonly #merger: TextMerger;
  readonly #stall: Debounce;
  #isTranscriptStalled = false;
  #said: Piece = { messageId: '', text: '' };
  #reply: { hasCall: boolean; end?: StreamEnd } = { hasCall: false };

  constructor(eventLog: EventLog, readTranscript: () => void) {
    this.#merger = new TextMerger({
      send: (piece) => {
        this.#keep(piece);
        eventLog.add({ type: 'text', ...piece });
      },
      discard: () => {
        this.forgetExplanation();
        eventLog.add({ type: 'notice', level: 'warning', text: DISCARDED });
      },
    });
    this.#stall = new Debounce(() => {
      this.#isTranscriptStalled = true;
      readTranscript();
      this.#settle();
    });
  }

  /** The end of what Claude last wrote. */
  get explanation(): string {
    return this.#said.text.trim();
  }

  get streamEnd(): StreamEnd | undefined {
    return this.#merger.isReplyOut ? this.#reply.end : undefined;
  }

  get isTranscriptStalled(): boolean {
    return this.#isTranscriptStalled;
  }

  /** False if the transcript has told this already. */
  streamed(delta: Delta): boolean {
    if (delta.isLast) this.#reply.end = { at: performance.now(), isAfterCall: this.#reply.hasCall };
    const isNews = this.#merger.streamed(delta);
    this.#settle();
    return isNews;
  }

  recorded(block: Piece): void {
    this.#merger.recorded(block);
    this.#settle();
  }

  /** The transcript is being written. */
  noteRecord(): void {
    this.#isTranscriptStalled = false;
    this.#stall.reset();
    this.#stall.track(this.#merger.isWaiting, RECORD_STALLED_MS);
  }

  noteCall(): void {
    this.#reply.hasCall = true;
  }

  holdUntil(barrier: string): void {
    this.#merger.holdUntil(barrier);
    this.#settle();
  }

  release(barrier: string): void {
    if (this.#merger.release(barrier)) this.#settle();
  }

  beginRequest(): void {
    this.#reply = { hasCall: false };
    this.#merger.beginRequest();
  }

  beginTurn(): void {
    this.#reply = { hasCall: false };
    this.#merger.beginTurn();
  }

  endTurn(): void {
    this.#merger.endTurn();
    this.#stall.reset();
  }

  forgetLastTurn(): void {
    this.#merger.forgetLastTurn();
  }

  /** The next text explains what follows it alone. Until it comes, the last one stands. */
  endExplanation(): void {
    this.#said = { ...this.#said, messageId: '' };
  }

  forgetExplanation(): void {
    this.#said = { messageId: '', text: '' };
  }

  #keep({ messageId, text }: Piece): void {
    const { messageId: last, text: before } = this.#said;
    const joined = last === messageId ? before + text : last ? `${before}\n\n${text}` : text;
    this.#said = { messageId, text: joined.slice(-EXPLANATION_LENGTH) };
  }

  #settle(): void {
    if (this.#isTranscriptStalled) this.#merger.stopWaiting();
    this.#stall.track(this.#merger.isWaiting, RECORD_STALLED_MS);
    this.changed.emit();
  }
}
