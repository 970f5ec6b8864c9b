import { TandemError } from '../../lib/errors.ts';

/** Keeps Claude from answering for the user by accident. It is no security boundary: a variable can be unset. */
export function refuseInsideSession(command: string): void {
  if (!process.env.TANDEM_SESSION) return;
  throw new TandemError(
    'unavailable',
    `"tandem ${command}" speaks for the user, so it does not run inside a Tandem session. ` +
      'The user can run it in a terminal of their own.',
  );
}
