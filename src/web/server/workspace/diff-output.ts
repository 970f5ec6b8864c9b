import { parsePatch } from 'diff';
import type { ChangedFile, FileDiff } from '../../protocol/changes.ts';

const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };

export const BINARY: FileDiff = { hunks: [], remark: 'This is a binary file.' };

export type Summary = Omit<ChangedFile, 'stamp'>;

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
