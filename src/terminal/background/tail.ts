import type { SessionEvent } from '../../model/events.ts';

/** Keeps the last entries of a conversation. The pieces of a message are one entry, and so are the states of a call. */
export class Tail {
  readonly entries: SessionEvent[] = [];
  readonly #length: number;

  constructor(length: number) {
    this.#length = length;
  }

  add(event: SessionEvent): void {
    const { entries } = this;
    const last = entries.at(-1);
    if (event.type === 'tool-output' || event.type === 'message-returned') return;
    if (event.type === 'text' && last?.type === 'text' && last.messageId === event.messageId) {
      entries.splice(-1, 1, { ...last, text: last.text + event.text });
      return;
    }
    const earlier = entries.findLastIndex((entry) => isSameCall(entry, event));
    if (earlier >= 0) entries.splice(earlier, 1);
    entries.push(event);
    if (entries.length > this.#length) entries.shift();
  }
}

function isSameCall(one: SessionEvent, other: SessionEvent): boolean {
  return one.type === 'tool' && other.type === 'tool' && one.call.id === other.call.id;
}
