import { awakeNow } from '../../lib/clock.ts';
import type { HookEventOf } from '../hooks/events.ts';
import type { Output } from '../stream/output.ts';
import type { TextFacts } from './text-state.ts';

/** The display hook's copy of the present reply. It is shown only where the transcript does not bring that. */
export class DisplayedText {
  streamEnd: TextFacts['streamEnd'];
  #hasCall = false;
  #hasStopped = false;
  #messageId = '';
  #text = '';
  #shown = 0;
  #at = 0;

  /** What comes from now on answers another request. */
  beginRequest(): void {
    this.#begin('');
    this.#hasCall = false;
  }

  noteStop(): void {
    this.#hasStopped = true;
  }

  /** A queued message begins a turn with no hook, so a call after a stop belongs to another request. */
  noteCall(): void {
    if (this.#hasStopped) this.beginRequest();
    this.#hasCall = true;
  }

  add({ messageId, index, text, isLast }: HookEventOf<'streamed'>): void {
    if (index === 0) this.#begin(messageId);
    if (messageId !== this.#messageId) return;
    this.#text += text;
    this.#at = Date.now();
    if (isLast) this.streamEnd = { at: awakeNow(), isAfterCall: this.#hasCall };
  }

  /** Shows what neither an earlier call nor the transcript has. */
  showIn(output: Output): void {
    const text = this.#text;
    const recorded = output.explanation();
    const overlap = output.hasFreshText && recorded ? text.indexOf(recorded) : -1;
    const from = this.#shown || (overlap < 0 ? 0 : overlap + recorded.length);
    if (text.slice(from).trim())
      output.stream('text', { messageId: this.#messageId, text: text.slice(from), at: this.#at });
    this.#shown = text.slice(from).trim() ? text.length : from;
  }

  #begin(messageId: string): void {
    this.#messageId = messageId;
    this.#text = '';
    this.#shown = 0;
    this.#hasStopped = false;
    this.streamEnd = undefined;
  }
}
