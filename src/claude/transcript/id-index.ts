import { hash as digest } from 'node:crypto';

const FIRST_CAPACITY = 1024;

/**
 * A map from ids to numbers that keeps only a 52-bit hash of each id, in flat arrays. For the half a million records
 * of a long transcript it takes 12 MB, where a `Map` of their uuids takes over 100.
 */
export class IdIndex {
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
