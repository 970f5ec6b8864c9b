import {
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { hasCode, messageOf, TandemError } from './errors.ts';

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/**
 * Replaces a file in one step, for this user alone: a reader sees the old content or the new, never a part.
 * `write-file-atomic` 7 does not notice a short write, and on a disk that fills up puts the part in place.
 */
export function writePrivateFile(path: string, content: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    makePrivateFolder(dirname(path));
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } catch (error) {
    if (!hasCode(error, 'ENOTDIR', 'EEXIST')) rmSync(draft, { force: true });
    const cause = hasCode(error, 'ENOSPC', 'EDQUOT') ? 'the disk is full. Free some space.' : messageOf(error);
    throw new TandemError('unavailable', `Cannot write ${path}: ${cause}`, { cause: error });
  }
}

/** A file's JSON, or `undefined` where it is missing, unreadable or not JSON. */
export function readJsonIfAny(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''));
  } catch {
    return undefined;
  }
}

export function parseJsonIfAny(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The names in a folder, or none where it is missing or unreadable. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** A folder's path with links resolved, as a process started in it sees it. The folder need not exist. */
export function realFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** A file's size in bytes, or 0 where it is missing. */
export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** A path in Tandem's state folder. It depends on no other variable, as editors and shells differ in theirs. */
export function statePath(...parts: string[]): string {
  return resolve(process.env.TANDEM_HOME || resolve(homedir(), '.tandem'), ...parts);
}

/** A path in the installed package. Every bundled module lies directly in `dist`. */
export function packagePath(...parts: string[]): string {
  return resolve(import.meta.dirname, '..', ...parts);
}
