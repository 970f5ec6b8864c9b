import type { Claude } from '../../claude/run/claude.ts';
import { invalidInput } from '../../lib/errors.ts';
import type { TerminalSize } from '../../model/session.ts';
import type { ClaudeRunner } from '../../session/control/claude-runner.ts';
import type { Session } from '../../session/session.ts';
import type { TerminalEnd } from '../protocol.ts';

/** A terminal that is this far behind skips ahead to the present screen. */
const MAX_BACKLOG_BYTES = 2 * 1024 * 1024;
const MAX_SIDE = 1000;
const CLEAR_SCREEN = '\x1b[0m\x1b[2J\x1b[H';

export interface TerminalViewer {
  /** Bytes that it has yet to read. */
  backlog(): number;
  output(data: string): void;
  exit(ending: TerminalEnd): void;
}

/** Shares Claude's own interface among terminals. Its size follows the one last used. */
export class Terminals {
  readonly #runner: ClaudeRunner;
  /** In the order of their last use. */
  readonly #sizes = new Map<TerminalViewer, TerminalSize>();
  readonly #behind = new Set<TerminalViewer>();

  constructor({ runner, handedOver }: Pick<Session, 'runner' | 'handedOver'>) {
    this.#runner = runner;
    runner.started.on((claude) => this.#show(claude));
    runner.lost.on((exit) => {
      for (const viewer of this.#sizes.keys()) viewer.exit({ exitCode: exit.code });
    });
    handedOver.on((goesOnIn) => {
      for (const viewer of this.#sizes.keys()) viewer.exit({ exitCode: 0, goesOnIn });
    });
  }

  async open(viewer: TerminalViewer, size: TerminalSize): Promise<void> {
    this.#use(viewer, checked(size));
    const { claude } = this.#runner;
    if (claude) viewer.output(claude.process.terminal.screen.redraw());
    else await this.#runner.ensure();
  }

  close(viewer: TerminalViewer): void {
    if (!this.#sizes.delete(viewer)) return;
    this.#behind.delete(viewer);
    this.#apply();
  }

  type(viewer: TerminalViewer, data: string): void {
    const size = this.#sizes.get(viewer);
    const keyboard = this.#runner.claude?.process.keyboard;
    if (!size || !keyboard) return;
    const strokes = keyboard.strokes;
    keyboard.type(data);
    if (keyboard.strokes > strokes && [...this.#sizes.keys()].at(-1) !== viewer) this.#use(viewer, size);
  }

  resize(viewer: TerminalViewer, size: TerminalSize): void {
    if (this.#sizes.has(viewer)) this.#use(viewer, checked(size));
  }

  /** The viewer has read all that it was sent. */
  caughtUp(viewer: TerminalViewer): void {
    const screen = this.#runner.claude?.process.terminal.screen;
    if (this.#behind.delete(viewer) && screen) viewer.output(CLEAR_SCREEN + screen.redraw());
  }

  #use(viewer: TerminalViewer, size: TerminalSize): void {
    this.#sizes.delete(viewer);
    this.#sizes.set(viewer, size);
    this.#apply();
  }

  #apply(): void {
    this.#runner.resize([...this.#sizes.values()].at(-1));
    this.#runner.claude?.process.keyboard.setWatched(this.#sizes.size > 0);
  }

  #show({ process: { terminal, keyboard } }: Claude): void {
    keyboard.setWatched(this.#sizes.size > 0);
    terminal.screen.drawn.on((data) => {
      for (const viewer of this.#sizes.keys()) {
        if (viewer.backlog() > MAX_BACKLOG_BYTES) this.#behind.add(viewer);
        if (!this.#behind.has(viewer)) viewer.output(data);
      }
    });
  }
}

function checked({ cols, rows }: TerminalSize): TerminalSize {
  if (![cols, rows].every((side) => Number.isInteger(side) && side > 0))
    throw invalidInput(`A terminal cannot be ${cols} by ${rows}.`);
  return { cols: Math.min(Math.max(cols, 2), MAX_SIDE), rows: Math.min(rows, MAX_SIDE) };
}
