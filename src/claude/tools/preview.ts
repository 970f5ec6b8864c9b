import { readFileSync, statSync } from 'node:fs';
import { hasCode } from '../../lib/errors.ts';
import type { ToolCall } from '../../model/tools.ts';
import { markdown } from './content.ts';
import { changeTo } from './diffs.ts';

/** A card is raised at once, so it does not wait for a huge file to be read. */
const MAX_PREVIEW_BYTES = 2 * 1024 * 1024;

/** The call as a permission card shows it: an edit is set against the file as it is on disk now. */
export function previewCall(call: ToolCall): ToolCall {
  const path = call.locations[0]?.path;
  if (!path || (call.name !== 'Edit' && call.name !== 'Write')) return call;
  const original = readOriginal(path);
  if (original === 'missing') return call;
  const change = original === 'unreadable' ? undefined : changeTo(original.text, call);
  return change ? { ...call, ...change } : { ...call, details: [...markdown(caveat(call)), ...call.details] };
}

/** What a diff made from the input alone would not tell. */
function caveat({ name, input }: ToolCall): string {
  if (name === 'Write') return 'Replaces an existing file, whose content cannot be shown.';
  return input.replace_all === true ? 'Replaces every occurrence.' : '';
}

function readOriginal(path: string): { text: string } | 'missing' | 'unreadable' {
  try {
    const stats = statSync(path);
    // Reading a pipe or a device could block for good.
    if (!stats.isFile() || stats.size > MAX_PREVIEW_BYTES) return 'unreadable';
    const text = readFileSync(path, 'utf8');
    return text.includes('\0') ? 'unreadable' : { text };
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? 'missing' : 'unreadable';
  }
}
