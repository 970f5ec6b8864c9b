import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A path in Tandem's state folder. It depends on no other variable, as editors and shells differ in theirs. */
export function statePath(...parts: string[]): string {
  return resolve(process.env.TANDEM_HOME || resolve(homedir(), '.tandem'), ...parts);
}

/** A path in the installed package. Every bundled module lies directly in `dist`. */
export function packagePath(...parts: string[]): string {
  return resolve(import.meta.dirname, '..', ...parts);
}
