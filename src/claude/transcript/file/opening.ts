import { asText } from '../../../lib/fields.ts';
import type { TranscriptRecord } from './records.ts';

/** An opening has some 20 records. A parent that is later than this was on a broken line, or is in another file. */
const MAX_HELD = 200;

/**
 * Puts the first records of a transcript in order. While Claude Code creates the file, a quick reply and the end of its
 * turn can overtake the prompt. So up to the first reply, a record waits for its parent.
 */
export class Opening<Item extends { record: TranscriptRecord }> {
  readonly #seen = new Set<string>();
  readonly #missing = new Set<string>();
  #held: Item[] = [];
  #isOver = false;

  get isHolding(): boolean {
    return this.#held.length > 0;
  }

  /** Takes the file's next record, and gives those whose turn has come. */
  add(item: Item): Item[] {
    if (this.#isOver) return [item];
    const [uuid, parent] = [asText(item.record.uuid), asText(item.record.parentUuid)];
    this.#seen.add(uuid);
    this.#missing.delete(uuid);
    if (parent && !this.#seen.has(parent)) this.#missing.add(parent);
    this.#held.push(item);
    return this.#missing.size > 0 && this.#held.length < MAX_HELD ? [] : this.release();
  }

  /** Gives all that is held, without waiting any longer. */
  release(): Item[] {
    const held = this.#held;
    this.#held = [];
    this.#missing.clear();
    this.#isOver ||= held.some(({ record }) => record.type === 'assistant');
    return parentsFirst(held);
  }
}

function parentsFirst<Item extends { record: TranscriptRecord }>(items: Item[]): Item[] {
  const waiting = new Set(items);
  const ordered: Item[] = [];
  const place = (item: Item | undefined): void => {
    if (!item || !waiting.delete(item)) return;
    const parent = asText(item.record.parentUuid);
    if (parent) place(items.find(({ record }) => record.uuid === parent));
    ordered.push(item);
  };
  items.forEach(place);
  return ordered;
}
