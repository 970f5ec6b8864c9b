import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { hasCode } from '../../lib/errors.ts';

const FIRST_CHUNK_BYTES = 32 * 1024;
const MAX_CHUNK_BYTES = 1024 * 1024;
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
    let buffer = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
    let start = from;
    let held = 0;
    while (start + held < limit) {
      // Most readers want a few lines, so the buffer grows only for one that goes on.
      if (held === buffer.length || (start > from && buffer.length < MAX_CHUNK_BYTES)) {
        const larger = Buffer.allocUnsafe(buffer.length * 2);
        buffer.copy(larger, 0, 0, held);
        buffer = larger;
      }
      const wanted = Math.min(buffer.length - held, limit - start - held, MAX_CHUNK_BYTES);
      const count = readSync(file, buffer, held, wanted, start + held);
      if (count === 0) return;
      const filled = buffer.subarray(0, held + count);
      let used = 0;
      for (let at = filled.indexOf(NEWLINE, held); at >= 0; at = filled.indexOf(NEWLINE, used)) {
        yield { bytes: filled.subarray(used, at), end: start + at + 1 };
        used = at + 1;
      }
      if (used > 0) buffer.copyWithin(0, used, filled.length);
      held = filled.length - used;
      start += used;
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
    const buffer = Buffer.alloc(Math.min(end, count));
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, end - buffer.length));
  } finally {
    closeSync(file);
  }
}

function openIfAny(path: string): number | undefined {
  try {
    return openSync(path, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}
