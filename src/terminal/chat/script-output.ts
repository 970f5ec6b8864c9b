import { clearLine, cursorTo } from 'node:readline';
import type { Viewer } from '../../host/client/viewer.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { SessionEvent } from '../../model/events.ts';
import { painterFor } from '../tty/style.ts';
import { ConversationPrinter } from './conversation-printer.ts';
import { jsonLine } from './json-events.ts';

export interface OutputFormat {
  json?: boolean;
  /** Of the reply, only its last message is printed. */
  last?: boolean;
}

type TextEvent = Extract<SessionEvent, { type: 'text' }>;

/** Wrapping is off while it is drawn, so that it takes one row whatever its width. */
const unwrapped = (line: string): string => `\x1b[?7l${line}\x1b[?7h`;

/**
 * One turn for a script: the reply on stdout and all else on stderr, or with `json` each event on stdout. Where stderr
 * is a terminal, a passing line there says what Claude is doing.
 */
export class ScriptOutput {
  readonly #viewer: Viewer;
  readonly #isJson: boolean;
  readonly #paint = painterFor(process.stderr);
  readonly #printer = new ConversationPrinter({
    reply: (piece) => this.#write(process.stdout, piece),
    aside: (lines) => this.#write(process.stderr, lines),
    paint: this.#paint,
    isReplyApart: !process.stdout.isTTY,
  });
  /** With `last`, the pieces of the newest message, and whether anything has happened since. */
  readonly #last: { pieces: TextEvent[]; isOver: boolean } | undefined;
  #activity = '';

  constructor(viewer: Viewer, lifetime: Lifetime, { json = false, last }: OutputFormat = {}) {
    this.#last = last ? { pieces: [], isOver: false } : undefined;
    this.#viewer = viewer;
    this.#isJson = json;
    lifetime.onEnd(() => this.end());
  }

  print(event: SessionEvent): void {
    const { status } = this.#viewer;
    if (this.#isJson) this.#write(process.stdout, jsonLine(event, status));
    else if (this.#last && event.type === 'text') this.#keep(event, this.#last);
    // The script knows what it has sent, and has not been shown any card.
    else if (event.type !== 'user' && event.type !== 'card-closed') this.#printer.print(event);
    if (this.#last && (event.type === 'tool' || event.type === 'notice')) this.#last.isOver = true;
    const hasRoom = status.state === 'working' && !this.#printer.isInMidLine;
    this.#show(hasRoom ? this.#printer.activity(status) : '');
  }

  /** Leaves the cursor on a fresh line. */
  end(): void {
    this.#show('');
    for (const piece of this.#last?.pieces.splice(0) ?? []) this.#printer.print(piece);
    this.#printer.endLine();
  }

  #keep(piece: TextEvent, last: { pieces: TextEvent[]; isOver: boolean }): void {
    if (last.isOver && last.pieces.at(-1)?.messageId !== piece.messageId) last.pieces = [];
    last.pieces.push(piece);
    last.isOver = false;
  }

  #write(stream: NodeJS.WriteStream, text: string): void {
    if (text === '') return;
    this.#show('');
    stream.write(text);
  }

  #show(activity: string): void {
    if (!process.stderr.isTTY || activity === this.#activity) return;
    this.#activity = activity;
    cursorTo(process.stderr, 0);
    clearLine(process.stderr, 0);
    if (activity) process.stderr.write(unwrapped(this.#paint('dim', activity)));
  }
}
