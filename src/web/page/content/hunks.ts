import { structuredPatch } from 'diff';
import type { ToolContent } from '../../../model/tools.ts';
import type { Hunk } from '../../protocol/changes.ts';

/** Past this many changed lines the search gets slow, and the file is shown as replaced. */
const MAX_EDIT_LENGTH = 1500;
const CONTEXT_LINES = 3;

export type Edit = Extract<ToolContent, { type: 'diff' }>;

export interface DiffLine {
  sign: string;
  text: string;
  /** In the old file for a line that was removed, and otherwise in the new one. */
  number: number | undefined;
  /** How it ends, where that may be all that tells it from another line. */
  ending?: string;
}

/** An edit's texts may be a piece of its file. Where it is not known which piece, the hunks have no numbers. */
export function hunksOf({ oldText, newText, start = oldText === null ? { old: 1, new: 1 } : undefined }: Edit): Hunk[] {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDIT_LENGTH };
  const patch = structuredPatch('', '', oldText ?? '', newText, '', '', options);
  if (!patch) return [{ start, lines: [...signed('-', oldText), ...signed('+', newText)] }];
  return patch.hunks.map(({ oldStart, newStart, lines }) => ({
    start: start && { old: start.old + oldStart - 1, new: start.new + newStart - 1 },
    // A piece of a file can stop anywhere in a line.
    lines: lines.filter((line) => !line.startsWith('\\') || oldText?.trimEnd() === newText.trimEnd()),
  }));
}

export function countChanges(hunks: Hunk[]): { added: number; removed: number } {
  const count = (sign: string): number => hunks.flatMap(({ lines }) => lines.filter((line) => line[0] === sign)).length;
  return { added: count('+'), removed: count('-') };
}

export function numberedLines({ start, lines }: Hunk): DiffLine[] {
  let [before, after] = [start?.old ?? 0, start?.new ?? 0];
  const changed = lines.filter((line) => /^[+-]/.test(line));
  const endingsDiffer = new Set(changed.map((line) => line.endsWith('\r'))).size > 1;
  return lines.flatMap((line, index) => {
    const sign = line[0] ?? ' ';
    if (sign === '\\') return [];
    const style = endingsDiffer && sign !== ' ' ? (line.endsWith('\r') ? 'CRLF' : 'LF') : undefined;
    const ending = sign !== ' ' && lines[index + 1]?.startsWith('\\') ? 'no line end' : style;
    const number = sign === '-' ? before : after;
    if (sign !== '+') before++;
    if (sign !== '-') after++;
    return { sign, text: line.slice(1).replace(/\r$/, ''), number: start && number, ending };
  });
}

function signed(sign: string, text: string | null): string[] {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  return lines.map((line) => sign + line);
}
