import { randomUUID } from 'node:crypto';
import { renameSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from './errors.ts';
import { namesIn, writePrivateFile } from './files.ts';
import { identify, isRunning, type ProcessIdentity } from './processes.ts';

// A lock is a folder with one file, named after its owner. Renaming onto a folder works only while that is empty,
// and a dead owner is removed by name, so two processes that both find it dead cannot both win.
// No library: `proper-lockfile` takes an owner for dead once it has not run for some seconds, as after the machine has slept.

const TIDYING = '@tidying';

/** Takes the lock and returns the function that releases it, or `undefined` while a living process holds it. */
export function tryLock(path: string, purpose: 'to-own' | 'to-tidy' = 'to-own'): (() => void) | undefined {
  for (const name of namesIn(path)) {
    if (isRunning(ownerNamed(name))) return undefined;
    rmSync(join(path, name), { force: true });
  }
  const name = `${process.pid}@${encodeURIComponent(identify(process.pid)?.started ?? '')}${purpose === 'to-tidy' ? TIDYING : ''}`;
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writePrivateFile(join(draft, name), '');
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return undefined;
    throw error;
  }
  return () => {
    rmSync(join(path, name), { force: true });
    try {
      rmdirSync(path);
    } catch {
      // The next owner has moved in already.
    }
  };
}

/** The living process that holds the lock, unless it only clears up after a dead one. */
export function lockOwner(path: string): ProcessIdentity | undefined {
  return namesIn(path)
    .filter((name) => !name.endsWith(TIDYING))
    .map(ownerNamed)
    .find(isRunning);
}

function ownerNamed(name: string): ProcessIdentity {
  const [pid, started = ''] = name.split('@');
  return { pid: Number(pid), started: decodeURIComponent(started) };
}
