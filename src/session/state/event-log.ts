import { randomUUID } from 'node:crypto';
import { Emitter } from '../../lib/waiting.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { TranscriptSpan } from '../../store/history.ts';

/** How far a viewer may fall behind, in characters of JSON. The transcript keeps the rest. */
const MAX_KEPT_SIZE = 32 * 1024 * 1024;
/** One read gives about this much, so that a viewer which catches up does not hold up the others. */
const MAX_BATCH_SIZE = 1024 * 1024;

/** A moment at which the transcripts and the event log agreed: all before event `next` is in these spans. */
export interface HistoryMark {
  transcripts: TranscriptSpan[];
  /** The calls that are open in those spans, and still ran in the background. */
  running: string[];
  /** In milliseconds since the epoch. A subagent's own transcript counts up to this. */
  time: number;
  next: number;
}

/** A session's numbered events. Viewers pull from it, so a slow one is never waited for. */
export class EventLog {
  readonly id: string = randomUUID();
  readonly added = new Emitter<SessionEvent>();
  readonly #kept = new Map<number, { event: SessionEvent; size: number }>();
  #first = 0;
  #size = 0;
  #mark: HistoryMark = { transcripts: [], running: [], time: 0, next: 0 };

  get next(): number {
    return this.#first + this.#kept.size;
  }

  get mark(): HistoryMark {
    return this.#mark;
  }

  add(event: SessionEvent): void {
    const size = JSON.stringify(event).length;
    this.#kept.set(this.next, { event, size });
    this.#size += size;
    while (this.#size - size > MAX_KEPT_SIZE) {
      this.#size -= this.#kept.get(this.#first)?.size ?? 0;
      this.#kept.delete(this.#first++);
    }
    this.added.emit(event);
  }

  notice(level: 'info' | 'warning' | 'error', text: string): void {
    this.add({ type: 'notice', level, text });
  }

  /** Tandem's own words, as a message. */
  say(text: string): void {
    this.add({ type: 'text', text, messageId: randomUUID() });
  }

  markHistory(transcripts: TranscriptSpan[], running: string[]): void {
    this.#mark = { transcripts, running, time: Date.now(), next: this.next };
  }

  /** Waits until there is an event numbered `from` or later. */
  async read(from: number, signal: AbortSignal): Promise<{ first: number; events: SessionEvent[] }> {
    await this.added.until(() => this.next > from, { signal });
    const first = Math.max(from, this.#first);
    const events: SessionEvent[] = [];
    for (let size = 0; size < MAX_BATCH_SIZE; ) {
      const entry = this.#kept.get(first + events.length);
      if (!entry) break;
      events.push(entry.event);
      size += entry.size;
    }
    return { first, events };
  }
}
