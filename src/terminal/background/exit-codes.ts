/** How `wait` and `send --wait` exit. Where sessions differ, the first that holds for any of them is given. */
export const EXIT = { timedOut: 4, needsPerson: 3, failed: 1, done: 0 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export function weightiest(codes: ExitCode[]): ExitCode {
  return Object.values(EXIT).find((code) => codes.includes(code)) ?? EXIT.done;
}
