import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { trustedFolders } from '../../../claude/install/trust.ts';
import { listSessions } from '../../../host/client/listing.ts';
import { isFolder, realFolder } from '../../../lib/files.ts';
import { inMainCheckout } from '../../../lib/repository.ts';

/** How many ended sessions lend their folders. */
const RECENT_SESSIONS = 50;

/** Where a session could start: the folders last used, the one that the server runs in, then those that Claude trusts. */
export async function offeredFolders(): Promise<string[]> {
  const { sessions } = await listSessions({ stored: RECENT_SESSIONS });
  const newestFirst = sessions.toSorted((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  const used = newestFirst.flatMap(({ cwd }) => (isFolder(cwd) ? inMainCheckout(cwd) : []));
  return [...new Set([...used, ...ownFolder(), ...trustedFolders().sort()])].filter(isFolder);
}

/** A path as it is typed or pasted: perhaps in quotes, and from the home folder unless it is absolute. */
export function readFolder(typed: string): string {
  if (typed.startsWith('/') && isFolder(typed)) return realFolder(typed);
  const path = typed.trim().replace(/^(["'])(.*)\1$/, '$2');
  return realFolder(resolve(homedir(), path.replace(/^~(\/+|$)/, '')));
}

/** None if it has been deleted since. */
function ownFolder(): string[] {
  try {
    return [process.cwd()];
  } catch {
    return [];
  }
}
