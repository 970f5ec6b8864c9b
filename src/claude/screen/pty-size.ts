import { setTimeout as sleep } from 'node:timers/promises';
import type { TerminalSize } from '../../model/session.ts';
import { HALF_DRAWN_MS, RESIZE_SEEN_MS } from '../timing.ts';
import type { Screen } from './emulator.ts';

/** The size of Claude's terminal: what its viewer has, or more while Tandem has to read something. */
export class PtySize {
  readonly #screen: Screen;
  readonly #resize: (size: TerminalSize) => void;
  readonly #claims = new Set<TerminalSize>();
  #viewers: TerminalSize;
  #current: TerminalSize;
  /**
   * Claude draws only for a size other than the last that it saw. So after a shrink and a growth in a row it would
   * not draw again what the shrink cut off.
   */
  #redrawn: Promise<void> | undefined;

  constructor(size: TerminalSize, screen: Screen, resize: (size: TerminalSize) => void) {
    this.#viewers = size;
    this.#current = size;
    this.#screen = screen;
    this.#resize = resize;
  }

  setViewers(size: TerminalSize): void {
    this.#viewers = size;
    void this.#fit();
  }

  /** Resolves once the terminal is no smaller. It stays so until this same object is released. */
  claim(leastSize: TerminalSize): Promise<void> {
    this.#claims.add(leastSize);
    return this.#fit();
  }

  release(leastSize: TerminalSize): void {
    if (this.#claims.delete(leastSize)) void this.#fit();
  }

  async #fit(): Promise<void> {
    const sizes = [this.#viewers, ...this.#claims];
    const cols = Math.max(...sizes.map((size) => size.cols));
    const rows = Math.max(...sizes.map((size) => size.rows));
    if (cols === this.#current.cols && rows === this.#current.rows) return;
    if (this.#redrawn) return this.#redrawn.then(() => this.#fit());
    this.#current = { cols, rows };
    this.#resize(this.#current);
    // In screen reader mode some changes of size draw nothing, and what is drawn first may be a tick of the spinner.
    const drawn = this.#screen.drawn.next({ timeoutMs: HALF_DRAWN_MS });
    this.#redrawn = Promise.all([drawn, sleep(RESIZE_SEEN_MS)]).then(() => {
      this.#redrawn = undefined;
    });
  }
}
