import type { SessionEvent } from '../../../model/events.ts';

/** In characters of JSON. A transcript can reach hundreds of megabytes, which no phone would survive. */
const MAX_SIZE = 24 * 1024 * 1024;
/** Small enough that a slow connection shows signs of life between two parts. */
const PART_SIZE = 128 * 1024;

const CUT: SessionEvent = {
  type: 'notice',
  level: 'info',
  text: 'This conversation is too long for the page, so its beginning is left out. Claude Code has all of it.',
};

/** Collects a replay in parts of a size fit to send, and keeps as much of its end as a browser can hold. */
export class HistoryTail {
  readonly #parts: { events: SessionEvent[]; size: number }[] = [];
  #size = 0;
  #cut = false;
  #tasks: SessionEvent | undefined;

  parts(): SessionEvent[][] {
    const opening = [...(this.#cut ? [CUT] : []), ...(this.#tasks ? [this.#tasks] : [])];
    return [opening, ...this.#parts.map(({ events }) => events)];
  }

  add(event: SessionEvent): void {
    if (event.type === 'tasks') {
      this.#tasks = event;
      return;
    }
    const size = JSON.stringify(event).length;
    const last = this.#parts.at(-1);
    if (last && last.size + size <= PART_SIZE) {
      last.events.push(event);
      last.size += size;
    } else this.#parts.push({ events: [event], size });
    for (this.#size += size; this.#size > MAX_SIZE; this.#cut = true) this.#size -= this.#parts.shift()?.size ?? 0;
  }
}
