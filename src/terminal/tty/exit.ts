import { setTimeout as sleep } from 'node:timers/promises';
import { Lifetime } from '../../lib/lifetime.ts';
import { exitCodeFor } from '../../lib/processes.ts';

/** How the commands that wait for a turn exit. Where sessions differ, the first that holds for any of them is given. */
export const EXIT = { timedOut: 4, needsPerson: 3, failed: 1, done: 0 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

export function weightiest(codes: ExitCode[]): ExitCode {
  return Object.values(EXIT).find((code) => codes.includes(code)) ?? EXIT.done;
}

/** Resolves when a `--timeout` is up, and never without one. It does not keep the process alive. */
export function deadlineIn(ms: number | undefined): Promise<'late'> {
  return ms === undefined ? new Promise(() => {}) : sleep(ms, 'late', { ref: false });
}

/**
 * Runs a command and gives its exit code. A signal, or the loss of its terminal or pipe, ends the process instead.
 * Either way everything registered on the lifetime is released first, and a further signal cannot cut that short.
 */
export async function untilInterrupted(command: (lifetime: Lifetime) => Promise<number>): Promise<number> {
  const lifetime = new Lifetime();
  const interrupt = (signal: NodeJS.Signals): void => void lifetime.end().then(() => process.exit(exitCodeFor(signal)));
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);
  for (const stream of [process.stdin, process.stdout, process.stderr]) stream.on('error', () => interrupt('SIGPIPE'));
  try {
    return await command(lifetime);
  } finally {
    await lifetime.end();
  }
}
