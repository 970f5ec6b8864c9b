import type { SessionEvent } from '../../../model/events.ts';
import { messagePlace, START } from '../../../store/outcomes.ts';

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
  readonly #outcomes: Map<string, SessionEvent[]>;
  #size = 0;
  #cut = false;
  #tasks: SessionEvent | undefined;
  #lastCallId: string | undefined;

  /** Each of `outcomes`, which no transcript has, goes to the place that it is filed under. */
  constructor(outcomes = new Map<string, SessionEvent[]>()) {
    this.#outcomes = outcomes;
  }

  add(event: SessionEvent): void {
    this.#keep(event);
    if (event.type === 'tool') {
      this.#reach(event.call.id);
      if (!event.call.parentId) this.#lastCallId = event.call.id;
    } else if (event.type === 'user' && this.#outcomes.size > 0) {
      this.#reach(messagePlace(event.text, this.#lastCallId));
      this.#reach(messagePlace(event.text));
    }
  }

  parts(): SessionEvent[][] {
    const opening = [...(this.#cut ? [CUT] : []), ...(this.#tasks ? [this.#tasks] : [])];
    return [opening, this.#outcomes.get(START) ?? [], ...this.#parts.map(({ events }) => events)];
  }

  #reach(place: string): void {
    for (const outcome of this.#outcomes.get(place) ?? []) this.#keep(outcome);
    this.#outcomes.delete(place);
  }

  #keep(event: SessionEvent): void {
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
