import { spawn } from 'node:child_process';
import { log } from '../../lib/log.ts';
import { signalProcess } from '../../lib/processes.ts';
import { Emitter } from '../../lib/waiting.ts';

/** Ample for a push over a slow network. */
const COMMAND_TIMEOUT_MS = 30_000;
/** A session often ends right after its last turn, and that notification should still get out. */
const END_GRACE_MS = 2000;

/** Runs a `--notify` command, each time in a process group of its own, so that all it has started can be ended with it. */
export class NotifyCommand {
  readonly #command: string;
  readonly #running = new Set<() => void>();
  readonly #finished = new Emitter();

  constructor(command: string) {
    this.#command = command;
  }

  run(notification: { cwd: string }): void {
    try {
      this.#spawn(notification);
    } catch (error) {
      log.error('the notify command did not start', error);
    }
  }

  async stop(): Promise<void> {
    await this.#finished.until(() => this.#running.size === 0, { timeoutMs: END_GRACE_MS });
    for (const kill of this.#running) kill();
  }

  #spawn(notification: { cwd: string }): void {
    const child = spawn('/bin/sh', ['-c', this.#command], { cwd: notification.cwd, detached: true });
    child.on('error', (error) => log.error('the notify command did not start', error));
    const { pid } = child;
    if (pid === undefined) return;
    const kill = (): void => {
      signalProcess(-pid, 'SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const timer = setTimeout(kill, COMMAND_TIMEOUT_MS);
    this.#running.add(kill);
    child.stdin.on('error', () => undefined).end(`${JSON.stringify(notification)}\n`);
    child.stdout.resume();
    child.stderr.on('data', (data) => log.text('the notify command said', () => String(data)));
    // Unlike `exit`, this also waits for what the command left running in the background.
    child.on('close', (code, signal) => {
      if (code !== 0) log.info(`the notify command ended with ${signal ?? `exit code ${code}`}`);
      clearTimeout(timer);
      this.#running.delete(kill);
      this.#finished.emit();
    });
  }
}
