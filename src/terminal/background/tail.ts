import type { SessionEvent } from '../../model/events.ts';
import { warningOf } from '../../model/outcomes.ts';

/** Keeps the last entries of a conversation. The pieces of a message are one entry, and so are the states of a call. */
export class Tail {
  readonly #entries = new Map<unknown, SessionEvent>();
  readonly #length: number;

  constructor(length: number) {
    this.#length = length;
  }

  get entries(): SessionEvent[] {
    return [...this.#entries.values()];
  }

  add(event: SessionEvent): void {
    if (event.type === 'tool-output' || (event.type === 'message' && !warningOf(event.message))) return;
    const entries = this.#entries;
    if (event.type === 'text' || event.type === 'thought' || event.type === 'subagent-text') {
      const key = `${event.type} ${event.messageId}`;
      const begun = entries.get(key);
      entries.set(key, begun?.type === event.type ? { ...event, text: begun.text + event.text } : event);
    } else {
      const key = event.type === 'tool' ? event.call.id : event;
      entries.delete(key);
      entries.set(key, event);
    }
    if (entries.size > this.#length) entries.delete(entries.keys().next().value);
  }
}
