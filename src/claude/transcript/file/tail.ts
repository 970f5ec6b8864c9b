import { statSync } from 'node:fs';
import { abridgedUnlessReply } from './abridge.ts';
import { bytesBefore, readLines } from './lines.ts';
import { parseRecord, type TranscriptRecord, timeOf } from './records.ts';

/** Enough of a record's end to hold its id or its time, which the fields that all records share come after. */
const FINGERPRINT_BYTES = 1024;

/** Gives each record of a growing transcript once, also when the file is cut short or replaced. */
export class TranscriptTail {
  #path: string;
  readonly #seen = new Set<string>();
  /** What lay before the starting point was never read, so after a rewrite only its time tells it from news. */
  readonly #startedAt: number;
  #bytes: number;
  #fingerprint: Buffer;
  #rewritten = false;
  #stamp = '';

  constructor(path: string, fromBytes = 0) {
    this.#path = path;
    this.#bytes = fromBytes;
    this.#startedAt = fromBytes > 0 ? Date.now() : 0;
    this.#fingerprint = this.#readFingerprint();
  }

  /** The length of the complete lines read so far. */
  get bytes(): number {
    return this.#bytes;
  }

  moveTo(path: string): void {
    this.#path = path;
  }

  /** Stops before a record that `isLeft`, where the next read begins. */
  *read(isLeft?: (record: TranscriptRecord) => boolean): Generator<TranscriptRecord> {
    const stats = statSync(this.#path, { throwIfNoEntry: false });
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    if (stamp === this.#stamp) return;
    const now = this.#readFingerprint();
    if (now.length < Math.min(this.#bytes, FINGERPRINT_BYTES) || !now.equals(this.#fingerprint)) {
      this.#bytes = 0;
      this.#rewritten = true;
    }
    try {
      for (const { bytes, end } of readLines(this.#path, { from: this.#bytes })) {
        const record = parseRecord(bytes, abridgedUnlessReply);
        if (record && isLeft?.(record)) return;
        this.#bytes = end;
        if (record && this.#isNews(record)) yield record;
      }
      this.#stamp = stamp;
    } finally {
      this.#fingerprint = this.#readFingerprint();
    }
  }

  #isNews(record: TranscriptRecord): boolean {
    const { uuid } = record;
    if (this.#rewritten && timeOf(record) < this.#startedAt) return false;
    if (typeof uuid !== 'string') return true;
    if (this.#seen.has(uuid)) return false;
    this.#seen.add(uuid);
    return true;
  }

  #readFingerprint(): Buffer {
    return bytesBefore(this.#path, this.#bytes, FINGERPRINT_BYTES);
  }
}
