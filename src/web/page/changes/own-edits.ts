import type { Hunk } from '../../protocol/changes.ts';
import { hunksOf } from '../content/hunks.ts';
import type { Entry, ToolEntry } from '../remote/timeline.ts';

/** The calls, a subagent's too, that have changed a file. */
export function editingCalls(entries: Entry[]): ToolEntry[] {
  return entries
    .flatMap((entry) => (entry.type === 'tool' ? [entry, ...entry.steps] : []))
    .filter((step) => step.type === 'tool')
    .filter(({ call }) => call.kind === 'edit' && call.status === 'completed');
}

/** Each file's edits in the order in which they were made, by its path from `folder`. */
export function editsByFile(calls: ToolEntry[], folder: string): Map<string, Hunk[]> {
  const files = new Map<string, Hunk[]>();
  for (const edit of calls.flatMap(({ call }) => call.details)) {
    if (edit.type !== 'diff') continue;
    const path = edit.path.startsWith(`${folder}/`) ? edit.path.slice(folder.length + 1) : edit.path;
    files.set(path, [...(files.get(path) ?? []), ...hunksOf(edit)]);
  }
  return files;
}
