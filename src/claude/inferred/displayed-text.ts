import { awakeNow } from '../../lib/waiting.ts';
import type { Card } from '../../model/cards.ts';
import type { HookEventOf } from '../hooks/events.ts';
import type { Output } from '../stream/output.ts';
import { CARD_LIMIT_MS, EXPLAINED_CARD_LIMIT_MS, RECORD_DUE_MS, RECORD_STALLED_MS } from '../timing.ts';

/** What is known of the text before a wait. Times are on the clock of `awakeNow`. */
export interface TextFacts {
  kind: Card['kind'];
  since: number;
  /** The transcript has the call itself, and so all that came before it. The end of the file is no such sign. */
  isRecorded: boolean;
  /** The transcript lacks even the prompt, so it is only slow, and text that is shown now would come before that. */
  lacksPrompt?: boolean;
  /** The display hook's last flush. If no call had come by then, it may be of an attempt that Claude discarded. */
  streamEnd: { at: number; isAfterCall: boolean } | undefined;
}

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
    // A mod that has stopped may have begun this text.
    const messageId = (from > 0 && output.openTextId) || this.#messageId;
    if (text.slice(from).trim()) output.stream('text', { messageId, text: text.slice(from), at: this.#at });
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

/** `displayed`: no record is coming, and the display hook has the whole text. `overdue`: it has what there is so far. */
export function textState(facts: TextFacts, now: number): 'awaited' | 'recorded' | 'displayed' | 'overdue' {
  const { kind, since, isRecorded, lacksPrompt, streamEnd } = facts;
  const isExplained = kind === 'question' || kind === 'plan';
  // A permission's dialog can hold up the record. That of a question or a plan does not, and theirs has the thinking.
  const patience = streamEnd?.isAfterCall && !isExplained && !lacksPrompt ? RECORD_DUE_MS : RECORD_STALLED_MS;
  if (isRecorded) return 'recorded';
  if (streamEnd && now - streamEnd.at >= patience) return 'displayed';
  return now - since < (isExplained ? EXPLAINED_CARD_LIMIT_MS : CARD_LIMIT_MS) ? 'awaited' : 'overdue';
}
