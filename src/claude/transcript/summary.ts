import { statSync } from 'node:fs';
import { oneLine } from '../../lib/text.ts';
import { asText } from '../tools/fields.ts';
import { readLines } from './lines.ts';
import { parseRecord } from './records.ts';
import { MAX_TITLE_CHARACTERS, Titles } from './titles.ts';
import { utteranceOf } from './user-words.ts';

/** Claude Code writes the title again as a transcript grows, so that it is always this near the end. */
const TITLE_WINDOW_BYTES = 256 * 1024;

export interface TranscriptSummary {
  /** The folder that the conversation began in. */
  cwd: string;
  /** Its name, or else its first prompt. */
  title: string;
  /** Whether more has happened than built-in commands. */
  prompted: boolean;
}

/** Reads only the two ends of a transcript. `undefined` if it has no message, and so cannot be resumed. */
export function summarize(path: string): TranscriptSummary | undefined {
  const titles = new Titles();
  const opening = readOpening(path, titles);
  if (!opening) return undefined;
  const from = Math.max(0, (statSync(path, { throwIfNoEntry: false })?.size ?? 0) - TITLE_WINDOW_BYTES);
  for (const { bytes } of readLines(path, { from })) {
    if (bytes.includes('-title"')) titles.changedBy(parseRecord(bytes) ?? {});
  }
  return { ...opening, title: titles.current || oneLine(opening.title, MAX_TITLE_CHARACTERS) };
}

function readOpening(path: string, titles: Titles): TranscriptSummary | undefined {
  let cwd = '';
  let command: string | undefined;
  for (const { bytes } of readLines(path)) {
    const record = parseRecord(bytes);
    if (!record || record.isSidechain) continue;
    titles.changedBy(record);
    cwd ||= asText(record.cwd);
    const said = utteranceOf(record);
    if (said?.type === 'command') command = said.text;
    if (said?.type === 'words') return { cwd, title: said.text || 'Image', prompted: true };
    if (record.type === 'assistant') return { cwd, title: command ?? '', prompted: true };
  }
  return command === undefined ? undefined : { cwd, title: command, prompted: false };
}
