import { statSync } from 'node:fs';
import { asText } from '../../../lib/fields.ts';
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
  readonly #given: TranscriptRecord[] = [];
  readonly #unwritten = new Map<unknown, TranscriptRecord>();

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

  /** Records that the mod has reported, and that the file has yet to get. */
  get unwritten(): TranscriptRecord[] {
    return [...this.#unwritten.values()];
  }

  has(uuid: string): boolean {
    return this.#seen.has(uuid);
  }

  /** Takes a record that is known before it is written. The next read gives it, and none gives it again. */
  give(record: TranscriptRecord): void {
    this.#given.push(record);
  }

  moveTo(path: string): void {
    this.#path = path;
  }

  /** Stops before a record that `isLeft`, where the next read begins. */
  *read(isLeft?: (record: TranscriptRecord) => boolean): Generator<TranscriptRecord> {
    for (let record = this.#given.shift(); record; record = this.#given.shift()) {
      if (!this.#isNews(record)) continue;
      this.#unwritten.set(record.uuid, record);
      yield record;
    }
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
        if (record && !this.has(asText(record.uuid)) && isLeft?.(record)) return;
        this.#noteWritten(record?.uuid);
        this.#bytes = end;
        if (record && this.#isNews(record)) yield record;
      }
      this.#stamp = stamp;
    } finally {
      this.#fingerprint = this.#readFingerprint();
    }
  }

  /** What was given before it and is still missing was dropped, as a prompt is that is cancelled at once. */
  #noteWritten(uuid: unknown): void {
    for (const earlier of this.#unwritten.keys()) if (this.#unwritten.has(uuid)) this.#unwritten.delete(earlier);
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
