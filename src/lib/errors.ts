/** What went wrong, in the few kinds that a caller treats differently. */
export type ErrorCode =
  | 'invalid-input'
  | 'not-found'
  | 'already-answered'
  | 'login-required'
  | 'claude-failed'
  | 'host-closing'
  | 'host-lost'
  | 'unavailable'
  | 'internal';

/** An error as it crosses a socket or sits in an event. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

/** A failure whose message is written for the user: it names the cause and the remedy. */
export class TandemError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'TandemError';
    this.code = code;
  }
}

export function invalidInput(message: string): TandemError {
  return new TandemError('invalid-input', message);
}

export function alreadyAnswered(outcome: string): TandemError {
  return new TandemError('already-answered', `This card was already answered. ${outcome}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function failureOf(error: unknown): Failure {
  return { code: error instanceof TandemError ? error.code : 'internal', message: messageOf(error) };
}

/** Whether `error` carries one of these codes, ours or the system's (`ENOENT`). */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
