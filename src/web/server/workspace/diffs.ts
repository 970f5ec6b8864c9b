import { constants } from 'node:fs';
import { lstat, readFile, readlink, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parsePatch } from 'diff';
import type { ChangedFile, FileDiff } from '../../protocol/changes.ts';

const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };

const BINARY: FileDiff = { hunks: [], remark: 'This is a binary file.' };

export type Summary = Omit<ChangedFile, 'stamp'>;

/** More than this is no diff that a person reads, and would stall a phone. */
export const MAX_DIFF_BYTES = 8 * 1024 * 1024;
export const TOO_LARGE: FileDiff = { hunks: [], remark: 'This is too large to show: the limit is 8 MB.' };

/** Git's own test for a binary file is a zero among this many bytes. */
const SNIFFED_BYTES = 8000;

/** Reads `--raw --numstat -z`. A file that was only touched has a raw record and no counts, and is left out. */
export function parseSummaries(output: string): Summary[] {
  const fields = output.split('\0').reverse();
  const next = (): string => fields.pop() ?? '';
  const kinds = new Map<string, Summary['kind']>();
  const summaries: Summary[] = [];
  for (let field = next(); field; field = next()) {
    const [, letter] = /^:.* ([A-Z])\d*$/.exec(field) ?? [];
    if (letter) {
      if (letter === 'R') next();
      kinds.set(next(), KINDS[letter] ?? 'modified');
      continue;
    }
    const [, added, removed, named] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const paths = named ? { path: named } : { oldPath: next(), path: next() };
    const counts = { added: Number(added) || 0, removed: Number(removed) || 0 };
    summaries.push({ ...paths, kind: kinds.get(paths.path) ?? 'modified', ...counts });
  }
  return summaries;
}

export function parseDiff(patch: string): FileDiff {
  const hunks = parsePatch(patch)
    .flatMap((file) => file.hunks)
    .map(({ oldStart, newStart, lines }) => ({
      start: { old: oldStart, new: newStart },
      lines,
    }));
  if (hunks.length > 0) return { hunks };
  if (/^Binary files /m.test(patch)) return BINARY;
  return { hunks, remark: /^new mode /m.test(patch) ? 'Only its permissions have changed.' : 'No line has changed.' };
}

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
