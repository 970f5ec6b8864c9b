import { spawnSync } from 'node:child_process';
import type { TerminalSize } from '../../model/session.ts';

const ESC = '\x1b';
const CSI = `${ESC}[`;

const SAVE_TITLE = `${CSI}22;0t`;
/** Blanks the title first, for terminals that keep no stack of them. */
const RESTORE_TITLE = `${ESC}]0;\x07${CSI}23;0t`;
/** The kitty protocol keeps one stack for each screen. */
const POP_KEYBOARD = `${CSI}<u`;
const LEAVE_ALTERNATE_SCREEN = `${POP_KEYBOARD}${CSI}?1049l`;
const PROGRESS = `${ESC}]9;4;`;

/** Application cursor keys, the mouse, focus reports, bracketed paste, synchronised output and theme reports. */
const MODES_OFF = [1, 1000, 1002, 1003, 1006, 1016, 1004, 2004, 2026, 2031];

/** Each of these is harmless where it was never changed. */
const RESET = [
  ...MODES_OFF.map((mode) => `${CSI}?${mode}l`),
  POP_KEYBOARD,
  `${CSI}>4m`, // modifyOtherKeys
  `${ESC}>`, // the keypad
  `${ESC}7${CSI}r${ESC}8`, // the scroll region, whose reset moves the cursor
  `${CSI}?7h`, // wrapping
  `${ESC}]8;;\x07`, // an open link
  `${CSI}0m`,
  `${CSI}0 q${CSI}?25h`, // the cursor's shape and visibility
  RESTORE_TITLE,
].join('');

/** What a PTY without a size, as some remote shells give, is taken to be. */
const FALLBACK_SIZE: TerminalSize = { cols: 80, rows: 24 };

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

export function terminalSize(): TerminalSize {
  return { cols: process.stdout.columns || FALLBACK_SIZE.cols, rows: process.stdout.rows || FALLBACK_SIZE.rows };
}

/** This process's terminal, lent to another program that may never get to clean up after itself. */
export class RawTerminal {
  #lent = false;
  #onAlternateScreen = false;
  #showsProgress = false;
  /** The end of the last write, in case it stopped inside a sequence. */
  #tail = '';

  lend(): void {
    this.#lent = true;
    process.stdin.setRawMode(true);
    // Node's raw mode still adds a return to each line feed, which breaks an editor that moves down with one.
    spawnSync('stty', ['-onlcr'], { stdio: ['inherit', 'ignore', 'ignore'] });
    process.stdout.write(SAVE_TITLE);
  }

  write(data: string): void {
    if (!this.#lent) return;
    const text = this.#tail + data;
    const entered = text.lastIndexOf(`${CSI}?1049h`);
    const left = text.lastIndexOf(`${CSI}?1049l`);
    if (entered !== left) this.#onAlternateScreen = entered > left;
    this.#showsProgress ||= text.includes(PROGRESS);
    this.#tail = text.slice(-`${CSI}?1049`.length);
    process.stdout.write(data);
  }

  /** `midScreen` says that the program did not get to finish, so the cursor may be anywhere in what it drew. */
  restore({ midScreen }: { midScreen: boolean }): void {
    if (!this.#lent) return;
    this.#lent = false;
    // Leaving the alternate screen moves the cursor even when it is not showing, and some terminals take a
    // progress report for a notification: both are undone only where they were done.
    const leaveScreen = this.#onAlternateScreen ? LEAVE_ALTERNATE_SCREEN : '';
    const endProgress = this.#showsProgress ? `${PROGRESS}0\x07` : '';
    const freshLine = midScreen && !this.#onAlternateScreen ? `\r\n${CSI}J` : '';
    this.#onAlternateScreen = false;
    this.#tail = '';
    process.stdout.write(leaveScreen + endProgress + RESET + freshLine);
    process.stdin.setRawMode(false);
  }
}
