import { Emitter, Serial } from '../../lib/waiting.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import type { EditorBridge } from './editor-bridge.ts';

/** What a terminal sends by itself, less its ESC: focus, mouse movement, and answers to queries. */
const TERMINAL_REPORT = /^(\[([IO]$|[?>]|<35;|\d+;\d+[Rt])|P>|\]\d+;|_G)/;

/** Claude's one keyboard, shared by Tandem and the people at terminals so that their keys never mix. */
export class Keyboard {
  /** Goes up with each input from a person. */
  strokes = 0;
  /** Comes before Claude has the keys. */
  readonly typed = new Emitter<string>();
  readonly #terminal: ClaudeTerminal;
  readonly #bridge: EditorBridge;
  readonly #turns = new Serial();
  /** Set while Tandem has the keyboard. */
  #held: string[] | undefined;
  #watched = false;

  constructor(terminal: ClaudeTerminal, bridge: EditorBridge) {
    this.#terminal = terminal;
    this.#bridge = bridge;
    terminal.isInEditor = () => bridge.isUsersEditorOpen;
    // Where a real terminal is attached, that one answers Claude's queries.
    terminal.screen.replied.on((data) => this.#watched || terminal.press(data));
  }

  get isBorrowed(): boolean {
    return this.#held !== undefined;
  }

  /** Whether a terminal is attached. */
  get isWatched(): boolean {
    return this.#watched;
  }

  setWatched(watched: boolean): void {
    this.#watched = watched;
    this.#bridge.setWatched(watched && !this.isBorrowed);
  }

  /** A person's keys. */
  type(data: string): void {
    if (!TERMINAL_REPORT.test(data.replace('\x1b', ''))) {
      this.strokes++;
      this.typed.emit(data);
    }
    if (this.#held) this.#held.push(data);
    else this.#terminal.press(data);
  }

  /** Runs a short exchange of keys. What people type meanwhile follows it. */
  borrow<T>(exchange: () => T | Promise<T>): Promise<T> {
    return this.#turns.run(async () => {
      const held: string[] = [];
      this.#held = held;
      try {
        this.#bridge.setWatched(false);
        return await exchange();
      } finally {
        this.#held = undefined;
        for (const data of held) this.#terminal.press(data);
        this.#bridge.setWatched(this.#watched);
        this.#terminal.changed.emit();
      }
    });
  }
}
