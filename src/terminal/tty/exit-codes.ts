import { setTimeout as sleep } from 'node:timers/promises';

/** How the commands that wait for a turn exit. Where sessions differ, the first that holds for any of them is given. */
export const EXIT = { timedOut: 4, needsPerson: 3, failed: 1, done: 0 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export function weightiest(codes: ExitCode[]): ExitCode {
  return Object.values(EXIT).find((code) => codes.includes(code)) ?? EXIT.done;
}

/** Resolves when a `--timeout` is up, and never without one. It does not keep the process alive. */
export function deadlineIn(ms: number | undefined): Promise<'late'> {
  return ms === undefined ? new Promise(() => {}) : sleep(ms, 'late', { ref: false });
}
