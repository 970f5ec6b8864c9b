import { hash as digest } from 'node:crypto';
import { asText } from '../../lib/fields.ts';
import { utteranceOf } from './decode/user-words.ts';
import type { TranscriptRecord } from './file/records.ts';

const NONE = -1;

const FIRST_CAPACITY = 1024;

/**
 * Finds the records that a rewind left behind. Records form a tree, and the conversation is the path to the newest
 * one. But parallel tool calls fork the tree too, so what is off that path is dead only from a prompt onwards.
 */
export class BranchFinder {
  readonly #numbers = new IdIndex();
  // By the number of a record, in the order of the file. A parent always comes before its child.
  readonly #parents: number[] = [];
  readonly #places: number[] = [];
  readonly #prompts = new Set<number>();
  #sessionId: unknown;

  /** Takes each record in turn, with any number that says where it is. */
  add(record: TranscriptRecord, place: number): void {
    const uuid = asText(record.uuid);
    if (!uuid || this.#numbers.get(uuid) !== undefined) return;
    const number = this.#parents.length;
    this.#parents.push(this.#parentOf(record, number - 1));
    this.#places.push(place);
    this.#numbers.add(uuid, number);
    this.#sessionId = record.sessionId;
    const said = utteranceOf(record)?.type;
    if (said === 'words' || said === 'command') this.#prompts.add(number);
  }

  /** The places of the records on the live branch, in order, each record once. */
  livePlaces(): number[] {
    const live = new Uint8Array(this.#parents.length);
    for (let at = live.length - 1; at !== NONE; at = this.#parents[at] ?? NONE) live[at] = 1;
    for (const [number, parent] of this.#parents.entries()) {
      if (!this.#prompts.has(number) && (parent === NONE || live[parent])) live[number] = 1;
    }
    return this.#places.filter((_, number) => live[number]);
  }

  #parentOf(record: TranscriptRecord, previous: number): number {
    const parent = asText(record.parentUuid) || asText(record.logicalParentUuid);
    // A parent that is missing was on a broken line, which must not cost all that came before it.
    if (parent) return this.#numbers.get(parent) ?? previous;
    const startsOver = record.parentUuid === null && record.subtype !== 'compact_boundary';
    return startsOver && record.sessionId === this.#sessionId ? NONE : previous;
  }
}

/** Tells from a growing transcript that the conversation was rewound, which shows only in the next prompt's parent. */
export class RewindWatch {
  /** The records from the last reply on. Empty until there has been one. */
  readonly #sinceReply = new Set<unknown>();

  isRewoundAt(record: TranscriptRecord): boolean {
    const known = this.#sinceReply;
    const isRewound =
      known.size > 0 && record.promptSource === 'typed' && 'parentUuid' in record && !known.has(record.parentUuid);
    if (isRewound || record.type === 'assistant') known.clear();
    if (known.size > 0 || record.type === 'assistant') known.add(record.uuid);
    return isRewound;
  }
}

/**
 * A map from ids to numbers that keeps only a 52-bit hash of each id, in flat arrays. For the half a million records
 * of a long transcript it takes 12 MB, where a `Map` of their uuids takes over 100.
 */
class IdIndex {
  /** Open addressing, at most three quarters full. A hash is never 0, which marks a free slot. */
  #hashes = new Float64Array(FIRST_CAPACITY);
  #values = new Uint32Array(FIRST_CAPACITY);
  #size = 0;

  get(id: string): number | undefined {
    const slot = this.#slotOf(hashOf(id));
    return this.#hashes[slot] ? this.#values[slot] : undefined;
  }

  /** `id` must be new. */
  add(id: string, value: number): void {
    if (++this.#size > this.#hashes.length * 0.75) this.#grow();
    this.#put(hashOf(id), value);
  }

  #put(hash: number, value: number): void {
    const slot = this.#slotOf(hash);
    this.#hashes[slot] = hash;
    this.#values[slot] = value;
  }

  #slotOf(hash: number): number {
    const mask = this.#hashes.length - 1;
    let slot = hash & mask;
    while (this.#hashes[slot] && this.#hashes[slot] !== hash) slot = (slot + 1) & mask;
    return slot;
  }

  #grow(): void {
    const [hashes, values] = [this.#hashes, this.#values];
    this.#hashes = new Float64Array(hashes.length * 2);
    this.#values = new Uint32Array(hashes.length * 2);
    hashes.forEach((hash, slot) => {
      if (hash) this.#put(hash, values[slot] ?? 0);
    });
  }
}

function hashOf(id: string): number {
  return Number.parseInt(digest('sha1', id).slice(0, 13), 16) + 1;
}
