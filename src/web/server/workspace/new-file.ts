import { constants } from 'node:fs';
import { lstat, readFile, readlink, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FileDiff } from '../../protocol/changes.ts';
import { BINARY } from './diff-output.ts';

/** More than this is no diff that a person reads, and would stall a phone. */
export const MAX_DIFF_BYTES = 8 * 1024 * 1024;
export const TOO_LARGE: FileDiff = { hunks: [], remark: 'This is too large to show: the limit is 8 MB.' };

/** Git's own test for a binary file is a zero among this many bytes. */
const SNIFFED_BYTES = 8000;

/** The diff of a file that git does not know yet. A link shows where it points, and is never followed. */
export async function newFileDiff(realFolder: string, path: string): Promise<FileDiff> {
  const file = join(realFolder, path);
  try {
    if ((await realpath(dirname(file))) !== dirname(file)) return { hunks: [], remark: 'This is behind a link.' };
    const facts = await lstat(file);
    if (facts.isSymbolicLink()) return { hunks: [], remark: `This is a link to ${await readlink(file)}` };
    if (!facts.isFile()) return { hunks: [], remark: 'This is a repository of its own.' };
    if (facts.size > MAX_DIFF_BYTES) return TOO_LARGE;
    return allAdded(await readFile(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK }));
  } catch {
    return { hunks: [], remark: 'This file cannot be read.' };
  }
}

function allAdded(content: Buffer): FileDiff {
  if (content.length === 0) return { hunks: [], remark: 'This file is empty.' };
  if (content.subarray(0, SNIFFED_BYTES).includes(0)) return BINARY;
  const lines = content.toString().replace(/\n$/, '').split('\n');
  return { hunks: [{ start: { old: 1, new: 1 }, lines: lines.map((line) => `+${line}`) }] };
}
