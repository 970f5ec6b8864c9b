import headless from '@xterm/headless';
import { spawn } from 'node-pty';
import { loadCharacterWidths } from '../../src/claude/screen/emulator.ts';
import { until } from './until.ts';

const CharacterWidths = await loadCharacterWidths();

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  shiftTab: '\x1b[Z',
  ctrlC: '\x03',
  ctrlG: '\x07',
  detach: '\x1d',
};

export type Terminal = ReturnType<typeof openTerminal>;

export interface TerminalOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  cols?: number;
  rows?: number;
}

/** Runs a program in a PTY, and shows its screen as a person would see it. */
export function openTerminal(file: string, args: string[], { cwd, env, cols = 120, rows = 40 }: TerminalOptions) {
  const xterm = new headless.Terminal({ cols, rows, allowProposedApi: true });
  xterm.loadAddon(new CharacterWidths());
  const pty = spawn(file, args, { cols, rows, cwd, env });
  let output = '';
  pty.onData((data) => {
    output += data;
    xterm.write(data);
  });
  xterm.onData((reply) => pty.write(reply));

  const lines = () => {
    const buffer = xterm.buffer.active;
    return Array.from(
      { length: xterm.rows },
      (_, y) => buffer.getLine(buffer.baseY + y)?.translateToString(true) ?? '',
    );
  };
  const screen = () => lines().join('\n').trimEnd();

  return {
    pid: pty.pid,
    lines,
    screen,
    /** Everything the program wrote, with its escape sequences. */
    output: () => output,
    /** Calls back with each piece of output as it comes. */
    onOutput: pty.onData,
    cursor: () => ({ x: xterm.buffer.active.cursorX, y: xterm.buffer.active.cursorY }),
    shows: (expected: RegExp | string) =>
      until(
        () => (typeof expected === 'string' ? screen().includes(expected) : expected.test(screen())),
        () => `${expected} on this screen:\n${screen()}`,
      ),
    type: (keys: string) => pty.write(keys),
    paste: (text: string) => pty.write(`\x1b[200~${text}\x1b[201~`),
    resize(newCols: number, newRows: number) {
      xterm.resize(newCols, newRows);
      pty.resize(newCols, newRows);
    },
    kill: (signal = 'SIGTERM') => pty.kill(signal),
    /** Resolves once the program's last output is on the screen. */
    exited: new Promise<{ exitCode: number; signal?: number }>((resolve) => {
      pty.onExit((exit) => xterm.write('', () => resolve(exit)));
    }),
  };
}
