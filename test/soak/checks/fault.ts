export const FAULT_KINDS = [
  'wait without a card',
  'card without a wait',
  'card before its text',
  'text',
  'order',
  'mod',
  'prompt',
  'shown prompt',
  'box',
  'wrong answer',
  'false report',
  'wrong end',
  'stuck',
  'left behind',
  'protocol',
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number];

/** A broken promise, as opposed to an error in the soak itself. */
export class Fault extends Error {
  constructor(
    readonly kind: FaultKind,
    detail: string,
  ) {
    super(`${kind}: ${detail}`);
  }
}

export function check(condition: unknown, kind: FaultKind, detail: string | (() => string)): asserts condition {
  if (!condition) throw new Fault(kind, typeof detail === 'string' ? detail : detail());
}

/** Where two texts part. */
export function difference(seen: string, expected: string) {
  let at = 0;
  while (at < expected.length && seen[at] === expected[at]) at++;
  const around = (text: string) => JSON.stringify(text.slice(Math.max(0, at - 20), at + 60));
  return `at character ${at} of ${expected.length}, ${around(seen)} in place of ${around(expected)}`;
}
