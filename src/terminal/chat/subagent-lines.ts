import { printable } from '../../lib/text.ts';
import type { Paint } from '../tty/style.ts';

/** Someone who has written within this time is taken to be in mid-sentence. */
const PAUSE_MS = 300;

const MARGIN = '  │ ';

export interface Words {
  text: string;
  messageId: string;
  parentId: string;
  /** Of the call that started the subagent. */
  title: string;
}

interface Output {
  write(text: string): void;
  endReplyLine(): void;
  paint: Paint;
}

/**
 * Prints subagents' words as they come, each subagent's under its call's title. A terminal has one last line, so one
 * that writes at the same time as another, or as the reply, waits for a pause there.
 */
export class SubagentLines {
  isInMidLine = false;
  readonly #output: Output;
  readonly #waiting: Words[] = [];
  #last: Words | undefined;
  #pause: NodeJS.Timeout | undefined;

  constructor(output: Output) {
    this.#output = output;
  }

  print(words: Words): void {
    if (this.#pause && this.#last?.parentId !== words.parentId) this.#waiting.push(words);
    else {
      this.#write(words);
      this.#expectMore();
    }
  }

  /** The reply goes on, and never waits. */
  giveWay(): void {
    this.#endLine();
    this.#last = undefined;
    this.#expectMore();
  }

  /** Prints all that waits, and ends its line. */
  end(): void {
    while (this.#pause) this.#takeNext();
    this.#endLine();
  }

  #expectMore(): void {
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#takeNext(), PAUSE_MS).unref();
  }

  #takeNext(): void {
    clearTimeout(this.#pause);
    this.#pause = undefined;
    for (const words of this.#waiting.splice(0)) this.print(words);
  }

  #write(words: Words): void {
    const { write, paint, endReplyLine } = this.#output;
    endReplyLine();
    if (words.messageId !== this.#last?.messageId) this.#endLine();
    if (words.parentId !== this.#last?.parentId) write(`  ${paint('dim', `${printable(words.title)}:`)}\n`);
    this.#last = words;
    for (const [piece] of printable(words.text).matchAll(/[^\n]*\n|[^\n]+/g)) {
      write(`${this.isInMidLine ? '' : paint('dim', MARGIN)}${piece}`);
      this.isInMidLine = !piece.endsWith('\n');
    }
  }

  #endLine(): void {
    if (this.isInMidLine) this.#output.write('\n');
    this.isInMidLine = false;
  }
}
