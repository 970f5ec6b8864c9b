import { statSync } from 'node:fs';

/** A file's size in bytes, or 0 where it is missing. */
export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
