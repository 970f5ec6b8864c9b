import { delimiter, join } from 'node:path';
import { shellQuote } from '../../lib/text.ts';
import { isExecutable } from './locate.ts';

/** The system's own come first, as a `PATH` may hold wrappers. NixOS and Guix keep nothing in `/bin` but `sh`. */
const SYSTEM_FOLDERS = ['/bin', '/usr/bin', '/run/current-system/sw/bin', '/run/current-system/profile/bin'];

/** How a script names a standard program, so that it runs whatever `PATH` Claude gives that script. */
export function systemProgram(name: string, path = process.env.PATH ?? ''): string {
  const folders = [...SYSTEM_FOLDERS, ...path.split(delimiter).filter((folder) => folder.startsWith('/'))];
  return shellQuote(folders.map((folder) => join(folder, name)).find(isExecutable) ?? name);
}
