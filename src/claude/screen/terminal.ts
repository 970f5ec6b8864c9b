import { type IPty, spawn } from 'node-pty';
import { log } from '../../lib/log.ts';
import { awakeNow, Emitter, type WaitOptions } from '../../lib/waiting.ts';
import type { TerminalSize } from '../../model/session.ts';
import { EXIT_GRACE_MS, HALF_DRAWN_MS } from '../timing.ts';
import type { Screen } from './emulator.ts';
import {
  hidesBox,
  type Observation,
  observationOf,
  readStatusFile,
  type StatusFile,
  withPresumedBox,
} from './observation.ts';
import { PtySize } from './pty-size.ts';

/** Nothing announces a change of the status file, so whoever waits looks again this often. */
export const LOOK_AGAIN_MS = 50;
/** In less than this, Claude leaves out parts of its input box, its footer and its pickers. */
const ROOMY: TerminalSize = { cols: 60, rows: 20 };

export interface Command {
  file: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  configFolder: string;
  size: TerminalSize;
}

export interface Exit {
  code: number;
  /** Claude was killed, and had no chance to end its commands. */
  wasKilled: boolean;
}

/** A Claude process in a PTY: keys go in, and an `Observation` comes out. */
export class ClaudeTerminal {
  readonly screen: Screen;
  readonly configFolder: string;
  /** The screen or anything else that a wait may depend on. */
  readonly changed = new Emitter();
  /** Resolves once its last output is on the screen. */
  readonly exited: Promise<Exit>;
  /** Whether Claude has handed its terminal to the user's editor. */
  isInEditor = (): boolean => false;
  /** What the mod last said of Claude's state, which is sooner and surer than its status file. */
  reported: StatusFile | undefined;
  readonly #pty: IPty;
  readonly #alive = new AbortController();
  #kill: NodeJS.Timeout | undefined;
  readonly #room: PtySize;
  #boxHiddenSince: number | undefined;

  static async start({ file, args, cwd, env, configFolder, size }: Command): Promise<ClaudeTerminal> {
    const pty = spawn(file, args, { cwd, env, name: env.TERM, ...size });
    const exited = new Promise<Exit>((resolve) =>
      pty.onExit(({ exitCode, signal }) => resolve({ code: signal ? 128 + signal : exitCode, wasKilled: !!signal })),
    );
    const early: string[] = [];
    const collecting = pty.onData((data) => early.push(data));
    // The emulator takes a while to load, so it does that while Claude starts.
    const screen = await (await import('./emulator.ts')).Screen.open(size);
    collecting.dispose();
    for (const data of early) screen.write(data);
    return new ClaudeTerminal(pty, screen, exited, configFolder);
  }

  private constructor(pty: IPty, screen: Screen, exited: Promise<Exit>, configFolder: string) {
    this.#pty = pty;
    this.#room = new PtySize({ cols: pty.cols, rows: pty.rows }, screen, (size) => this.#setSize(size));
    this.screen = screen;
    this.configFolder = configFolder;
    pty.onData((data) => screen.write(data));
    screen.drawn.on(() => this.changed.emit());
    this.exited = exited.then(async (exit) => {
      this.#alive.abort();
      await screen.flush();
      log.info(`Claude ${pty.pid} exited with ${exit.code}`);
      return exit;
    });
    log.info(`started Claude ${pty.pid}`);
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** Aborts when the process has exited. */
  get gone(): AbortSignal {
    return this.#alive.signal;
  }

  look(): Observation {
    const frame = this.screen.frame();
    const observation = observationOf(frame, this.reported ?? readStatusFile(this.configFolder, this.pid));
    const now = awakeNow();
    this.#boxHiddenSince =
      hidesBox(frame, observation) && !this.isInEditor() ? (this.#boxHiddenSince ?? now) : undefined;
    return now - (this.#boxHiddenSince ?? now) > HALF_DRAWN_MS ? withPresumedBox(observation) : observation;
  }

  /** The first truthy result of `test`, or `undefined` on giving up or when Claude exits. */
  async until<T>(
    test: (observation: Observation) => T | undefined | false,
    options: WaitOptions = {},
  ): Promise<T | undefined> {
    const ticker = setInterval(() => this.changed.emit(), LOOK_AGAIN_MS);
    const stopped = (): boolean => this.gone.aborted || !!options.signal?.aborted;
    const wake = (): void => this.changed.emit();
    options.signal?.addEventListener('abort', wake);
    try {
      const found = await this.changed.until(
        () => {
          const value = !this.gone.aborted && test(this.look());
          return value ? { value } : stopped() && { value: undefined };
        },
        { timeoutMs: options.timeoutMs },
      );
      return found?.value;
    } finally {
      clearInterval(ticker);
      options.signal?.removeEventListener('abort', wake);
    }
  }

  press(keys: string): void {
    if (!this.gone.aborted) this.#pty.write(keys);
  }

  resize(size: TerminalSize): void {
    this.#room.setViewers(size);
  }

  /** Runs a short exchange at no less than this size. A smaller terminal that is attached is redrawn afterwards. */
  async enlarged<T>(leastSize: TerminalSize, exchange: () => Promise<T>): Promise<T> {
    const claim = { ...leastSize };
    try {
      await this.#room.claim(claim);
      return await exchange();
    } finally {
      this.#room.release(claim);
    }
  }

  /** Runs a short exchange that has to read the box, the footer or a picker. */
  withRoom<T>(exchange: () => Promise<T>): Promise<T> {
    return this.enlarged(ROOMY, exchange);
  }

  /** Keeps that room for as long as a dialog has to be read for someone who does not see it. */
  keepEnlarged(isNeeded: boolean): void {
    if (isNeeded) void this.#room.claim(ROOMY);
    else this.#room.release(ROOMY);
  }

  /** Ends it as closing its terminal would. */
  async stop(): Promise<void> {
    if (!this.gone.aborted) this.#pty.kill('SIGTERM');
    if (!this.#kill) this.#killIn(EXIT_GRACE_MS);
    await this.exited;
    clearTimeout(this.#kill);
  }

  /** Gives a Claude that is being stopped this much more time. False if it is not being stopped. */
  extendStop(ms: number): boolean {
    if (!this.#kill || this.gone.aborted) return false;
    this.#killIn(ms + EXIT_GRACE_MS);
    return true;
  }

  #setSize(size: TerminalSize): void {
    if (this.gone.aborted) return;
    this.#boxHiddenSince = undefined;
    this.screen.resize(size);
    this.#pty.resize(size.cols, size.rows);
  }

  #killIn(ms: number): void {
    clearTimeout(this.#kill);
    this.#kill = setTimeout(() => this.#pty.kill('SIGKILL'), ms);
  }
}
