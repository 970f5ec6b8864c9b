import { lstatSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { endOrphans } from '../../claude/process/orphans.ts';
import { TandemError } from '../../lib/errors.ts';
import { makePrivateFolder, namesIn, writePrivateFile } from '../../lib/files.ts';
import { tryLock } from '../../lib/lock.ts';
import { log } from '../../lib/log.ts';
import { PROTOCOL_VERSION } from '../protocol.ts';
import { type HostFiles, hostFiles, hostPid, registeredIds } from '../registry.ts';

// Only the holder of a session's lock touches its folders.

export function writeInfo({ info }: HostFiles, name?: string): void {
  writePrivateFile(info, JSON.stringify({ version: PROTOCOL_VERSION, name }));
}

export function makeFolders(files: HostFiles): void {
  const { scratch } = files;
  writeInfo(files);
  makePrivateFolder(dirname(scratch));
  // In the shared temporary folder, someone else could have made this one first.
  const parent = lstatSync(dirname(scratch));
  if (!parent.isDirectory() || parent.uid !== process.getuid?.() || parent.mode & 0o022) {
    throw new TandemError(
      'unavailable',
      `${dirname(scratch)} is not a folder of yours alone. Remove it, or set TANDEM_HOME to a short path.`,
    );
  }
  makePrivateFolder(scratch);
}

/** Ends what is left of the session's Claudes, and removes its folders. */
export async function clearFolders({ folder, scratch }: HostFiles): Promise<void> {
  await Promise.all(namesIn(scratch).map((name) => endOrphans(join(scratch, name))));
  for (const path of [scratch, folder]) rmSync(path, { recursive: true, force: true });
}

/** Clears up after hosts that were killed. */
export async function sweep(): Promise<void> {
  for (const id of registeredIds().filter((registered) => hostPid(registered) === undefined)) {
    try {
      const release = tryLock(hostFiles(id).lock);
      if (release) await clearFolders(hostFiles(id)).finally(release);
    } catch (error) {
      log.error(`could not clear up after session ${id}`, error);
    }
  }
}
