import { clearScreenDown, createInterface, type Interface, type Key, moveCursor } from 'node:readline';
import { Emitter, type Pending, pending } from '../../lib/waiting.ts';
import { terminalSize } from '../tty/raw-terminal.ts';

const BRACKETED_PASTE_ON = '\x1b[?2004h';
const BRACKETED_PASTE_OFF = '\x1b[?2004l';
/** Sent on, these would end Claude for every viewer, or pass for an answer. */
const LEAVE = /^\s*\/(exit|quit)\s*$/;
const DRAFT_IN_THE_WAY = 'Send your message, or clear it to answer.';

export interface ConsoleListener {
  /** A line that answers no `ask`. */
  message(text: string): void;
  /** Ctrl+C on an empty line. */
  interrupt(): void;
  /** Ctrl+D or `/exit`, or the terminal has gone. */
  end(): void;
}

/** An input line at the foot of a terminal, with output scrolling past above it. */
export class LineConsole {
  readonly #readline: Interface;
  readonly #edited = new Emitter();
  #prompt = '';
  #question: { prompt: string; answer: Pending<string> } | undefined;
  #pasting = false;
  #pastedLines: string[] = [];
  /** The output's last line while it has no end. It is drawn with the input line, so that more can join it. */
  #openLine = '';
  #closed = false;

  constructor(listener: ConsoleListener) {
    this.#readline = createInterface({ input: process.stdin, output: process.stdout, prompt: '' })
      .on('line', (line) => this.#takeLine(line, listener))
      .on('SIGINT', () => (this.#hasDraft() ? this.#dropDraft() : listener.interrupt()))
      .on('SIGCONT', () => this.#readline.prompt(true))
      .on('error', () => this.close())
      .on('close', () => {
        this.#erase();
        this.#closed = true;
        process.stdout.write(this.#openLineEnded + BRACKETED_PASTE_OFF);
        listener.end();
      });
    process.stdin.on('keypress', (_: unknown, { name }: Key) => {
      if (name === 'paste-start' || name === 'paste-end') this.#pasting = name === 'paste-start';
      this.#edited.emit();
    });
    process.stdout.write(BRACKETED_PASTE_ON);
  }

  write(text: string): void {
    const output = this.#openLine + text;
    const { cols, rows } = terminalSize();
    const lineStart = output.lastIndexOf('\n') + 1;
    // What has scrolled off the screen cannot be drawn again, so a very long line is ended between two words.
    const isTooLong = output.length - lineStart > (cols * rows) / 3;
    const end = isTooLong ? output.search(/\S{0,40}$/) : lineStart;
    this.#openLine = output.slice(end);
    this.#redraw(output.slice(0, end) + (isTooLong ? '\n' : ''));
  }

  setPrompt(prompt: string): void {
    if (prompt === this.#prompt) return;
    this.#prompt = prompt;
    this.#redraw();
  }

  /** The next line. One that the user began before the question came is a message, and never taken for its answer. */
  async ask(prompt: string, signal: AbortSignal): Promise<string> {
    if (this.#hasDraft()) this.write(`${DRAFT_IN_THE_WAY}\n`);
    await this.#edited.until(() => !this.#hasDraft(), { signal });
    signal.throwIfAborted();
    const question = { prompt, answer: pending<string>() };
    const withdraw = (): void => {
      this.#question = undefined;
      this.#dropDraft();
      question.answer.reject(signal.reason);
    };
    signal.addEventListener('abort', withdraw);
    this.#question = question;
    this.#redraw();
    return question.answer.promise.finally(() => signal.removeEventListener('abort', withdraw));
  }

  close(): void {
    if (!this.#closed) this.#readline.close();
  }

  /** A pasted newline is part of the text. Only the user's own Enter sends it. */
  #takeLine(line: string, listener: ConsoleListener): void {
    this.#openLine = '';
    this.#pastedLines.push(line);
    const question = this.#question;
    if (!this.#pasting) {
      const text = this.#pastedLines.splice(0).join('\n');
      this.#question = undefined;
      // Readline has left the line as it was typed, so there is nothing to erase.
      this.#readline.setPrompt('');
      if (LEAVE.test(text)) this.close();
      else if (question) question.answer.resolve(text);
      else if (text.trim()) listener.message(text);
    }
    this.#draw();
  }

  get #openLineEnded(): string {
    return this.#openLine && `${this.#openLine}\n`;
  }

  #hasDraft(): boolean {
    return this.#readline.line !== '' || this.#pastedLines.length > 0;
  }

  #dropDraft(): void {
    if (this.#closed) return;
    this.#pastedLines = [];
    this.#readline.write('', { ctrl: true, name: 'e' });
    this.#readline.write('', { ctrl: true, name: 'u' });
    this.#redraw();
  }

  #redraw(output = ''): void {
    const rows = this.#erase();
    // Readline begins by moving up as far as its last drawing was tall.
    process.stdout.write(output + '\n'.repeat(rows));
    this.#draw();
  }

  #draw(): void {
    if (this.#closed) return;
    const prompt = this.#pastedLines.length > 0 ? '  ' : (this.#question?.prompt ?? this.#prompt);
    this.#readline.setPrompt(this.#openLineEnded + prompt);
    this.#readline.prompt(true);
  }

  /** Gives the number of rows that were above the cursor's. */
  #erase(): number {
    if (this.#closed) return 0;
    const { rows, cols } = this.#readline.getCursorPos();
    moveCursor(process.stdout, -cols, -rows);
    clearScreenDown(process.stdout);
    return rows;
  }
}
