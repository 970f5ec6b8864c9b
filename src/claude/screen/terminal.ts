import { type IPty, spawn } from 'node-pty';
import { log } from '../../lib/log.ts';
import { Emitter, type WaitOptions } from '../../lib/waiting.ts';
import type { TerminalSize } from '../../model/session.ts';
import type { Screen } from './emulator.ts';
import { readStatusFile, type Sight, sightOf } from './observation.ts';

/** Nothing announces a change of the status file, so whoever waits looks again this often. */
export const LOOK_AGAIN_MS = 50;
/** For the user's SessionEnd hooks. A SIGKILL has a price: two soon after launch turn off the full-screen renderer. */
const EXIT_GRACE_MS = 3500;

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
  /** It had no chance to end its commands. */
  wasKilled: boolean;
}

/** A Claude process in a PTY: keys go in, and a `Sight` comes out. */
export class ClaudeTerminal {
  readonly screen: Screen;
  readonly configFolder: string;
  /** The screen or anything else that a wait may depend on. */
  readonly changed = new Emitter();
  /** Resolves once its last output is on the screen. */
  readonly exited: Promise<Exit>;
  readonly #pty: IPty;
  readonly #alive = new AbortController();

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

  look(): Sight {
    return sightOf(this.screen.frame(), readStatusFile(this.configFolder, this.pid));
  }

  /** The first truthy result of `test`, or `undefined` on giving up or when Claude exits. */
  async until<T>(test: (sight: Sight) => T | undefined | false, options: WaitOptions = {}): Promise<T | undefined> {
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
    if (this.gone.aborted || (size.cols === this.#pty.cols && size.rows === this.#pty.rows)) return;
    this.screen.resize(size);
    this.#pty.resize(size.cols, size.rows);
  }

  /** Ends it as closing its terminal would. */
  async stop(): Promise<void> {
    if (!this.gone.aborted) this.#pty.kill('SIGTERM');
    const force = setTimeout(() => this.#pty.kill('SIGKILL'), EXIT_GRACE_MS);
    await this.exited;
    clearTimeout(force);
  }
}
