import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { hasCode } from '../../../lib/errors.ts';

const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

export interface Line {
  /** Without its newline. The next line overwrites it, so copy what must be kept. */
  bytes: Buffer;
  /** Where the next line begins. */
  end: number;
}

export interface ByteRange {
  from?: number;
  to?: number;
}

/** The complete lines in a range of a file, which need not exist. Holds no more than its longest line in memory. */
export function* readLines(path: string, { from = 0, to = Number.POSITIVE_INFINITY }: ByteRange = {}): Generator<Line> {
  const file = openIfAny(path);
  if (file === undefined) return;
  try {
    const limit = Math.min(to, fstatSync(file).size);
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let lineStart = from;
    for (let position = from; position < limit; ) {
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, Math.min(CHUNK_BYTES, limit - position), position));
      if (chunk.length === 0) return;
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
        const end = position + at;
        // A line that began in an earlier chunk is read again, now that its size is known.
        const bytes = lineStart < position ? readRange(file, lineStart, end) : chunk.subarray(lineStart - position, at);
        lineStart = end + 1;
        yield { bytes, end: lineStart };
      }
      position += chunk.length;
    }
  } finally {
    closeSync(file);
  }
}

/** Up to `count` bytes that come just before `end`. Fewer if the file is shorter. */
export function bytesBefore(path: string, end: number, count: number): Buffer {
  const file = openIfAny(path);
  if (file === undefined) return Buffer.alloc(0);
  try {
    return readRange(file, Math.max(0, end - count), end);
  } finally {
    closeSync(file);
  }
}

function readRange(file: number, from: number, to: number): Buffer {
  const buffer = Buffer.allocUnsafe(to - from);
  return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, from));
}

function openIfAny(path: string): number | undefined {
  try {
    return openSync(path, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}
