import { readFileSync, statSync } from 'node:fs';
import { hasCode } from '../../lib/errors.ts';
import { asFields, asFieldsList, asText } from '../../lib/fields.ts';
import { parseJsonIfAny } from '../../lib/files.ts';
import type { ToolCall } from '../../model/tools.ts';
import { markdown } from './content.ts';
import { changeTo } from './diffs.ts';

/** A card is raised at once, so it does not wait for a huge file to be read. */
const MAX_PREVIEW_BYTES = 2 * 1024 * 1024;
/** Most of a notebook is its pictures. */
const MAX_NOTEBOOK_BYTES = 10 * MAX_PREVIEW_BYTES;

/** Sets an edit against the file as it is on disk now. */
export function withFile(call: ToolCall, path: string): ToolCall {
  const original = readOriginal(path);
  if (original === 'missing') return call;
  const change = original === 'unreadable' ? undefined : changeTo(original.text, call);
  return change ? { ...call, ...change } : { ...call, details: [...markdown(caveat(call)), ...call.details] };
}

/** The cell that goes or is replaced. Claude Code also takes `cell-N` for the one at that place. */
export function withCell(call: ToolCall, path: string): ToolCall {
  const { cell_id: id, edit_mode: mode, new_source: source } = call.input;
  if (mode === 'insert') return call;
  const original = readOriginal(path, MAX_NOTEBOOK_BYTES);
  const cells = typeof original === 'object' ? asFieldsList(asFields(parseJsonIfAny(original.text)).cells) : [];
  const cell = cells.find((each) => each.id === id) ?? cells[Number(/^cell-(\d+)$/.exec(asText(id))?.[1])];
  if (!cell) return { ...call, details: [...markdown('The cell as it is now cannot be shown.'), ...call.details] };
  const oldText = [cell.source].flat().join('');
  return { ...call, details: [{ type: 'diff', path, oldText, newText: mode === 'delete' ? '' : asText(source) }] };
}

/** What a diff made from the input alone would not tell. */
function caveat({ input }: ToolCall): string {
  if ('content' in input) return 'Replaces an existing file, whose content cannot be shown.';
  return input.replace_all === true ? 'Replaces every occurrence.' : '';
}

function readOriginal(path: string, maxBytes = MAX_PREVIEW_BYTES): { text: string } | 'missing' | 'unreadable' {
  try {
    const stats = statSync(path);
    // Reading a pipe or a device could block for good.
    if (!stats.isFile() || stats.size > maxBytes) return 'unreadable';
    const text = readFileSync(path, 'utf8');
    return text.includes('\0') ? 'unreadable' : { text };
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? 'missing' : 'unreadable';
  }
}
