import { asText, type Fields, isRecord } from '../../../lib/fields.ts';
import { parseJsonIfAny } from '../../../lib/files.ts';
import { abridged } from './abridge.ts';

/** One line of a transcript. Any field may be missing or of another type than expected. */
export type TranscriptRecord = Fields;

const TYPES_READ = new Set([
  ...['user', 'assistant', 'system', 'attachment', 'progress'],
  ...['queue-operation', 'custom-title', 'ai-title', 'relocated'],
]);
const HEAD_BYTES = 48;
const MESSAGE_START = '{"parentUuid":';

/** The record on a line, or `undefined` for a line that is broken or of no use. */
export function parseRecord(line: Buffer, shorten: (line: Buffer) => Buffer = abridged): TranscriptRecord | undefined {
  const record = isIgnorable(line) ? undefined : parseJsonLine(shorten(line));
  if (record) return record;
  // A write that was cut short leaves no newline, so the next record shares its line.
  const start = line.lastIndexOf(MESSAGE_START);
  return start > 0 ? parseJsonLine(shorten(line.subarray(start))) : undefined;
}

/** When it was made, in milliseconds since the epoch. `NaN`, which is neither before nor after, if it does not say. */
export function timeOf({ timestamp }: TranscriptRecord): number {
  return Date.parse(asText(timestamp));
}

/** Most of a transcript's bytes are copies of API requests and the like, which name their type first. */
function isIgnorable(line: Buffer): boolean {
  const type = /^\{"type":"([^"]+)"/.exec(line.toString('latin1', 0, HEAD_BYTES))?.[1];
  return type !== undefined && !TYPES_READ.has(type);
}

export function parseJsonLine(bytes: Buffer): TranscriptRecord | undefined {
  const value = parseJsonIfAny(bytes.toString());
  return isRecord(value) ? value : undefined;
}
