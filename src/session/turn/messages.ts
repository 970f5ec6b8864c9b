import { randomUUID } from 'node:crypto';
import { isSameMessage, quotes } from '../../claude/transcript/decode/user-words.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { ConversationEvent } from '../../model/events.ts';
import { isOnItsWay, type LossReason, type Message, type MessageState } from '../../model/messages.ts';
import { isCancelled, type TurnOutcome } from '../../model/outcomes.ts';
import { type Prompt, promptText } from '../../model/prompt.ts';
import type { EventLog } from '../state/event-log.ts';

/** A sender asks only about its last few messages. */
const REMEMBERED = 200;
/** Enough of a long message for a viewer that did not send it. The conversation has the whole. */
const TEXT_LENGTH = 10_000;

type UserEvent = Extract<ConversationEvent, { type: 'user' }>;

export interface Request {
  id: string;
  prompt: Prompt;
  viewerId?: string;
}

interface Entry {
  message: Message;
  /** Until viewers have been shown it. */
  prompt: Prompt | undefined;
  recordId?: string;
  /** Set from its typing until its record. `mayBeConfused` once words have come that may be its own, rewritten. */
  typed?: { text: string; isCommand: boolean; mayBeConfused?: boolean };
}

export type Signal =
  | { type: 'typed' }
  | { type: 'taken' }
  /** Claude Code has shown that it does not have the message. */
  | { type: 'returned'; setback: LossReason }
  /** Nothing more will be heard of it. */
  | { type: 'given-up'; setback: LossReason };

/** Knows where each viewer's message is, and shows it when Claude has taken it. */
export class Messages {
  readonly changed = new Emitter<Message>();
  readonly #eventLog: EventLog;
  readonly #entries = new Map<string, Entry>();
  #lastRecorded: string | undefined;

  constructor(eventLog: EventLog) {
    this.#eventLog = eventLog;
  }

  get all(): Message[] {
    return [...this.#entries.values()].map(({ message }) => message);
  }

  /** Whether Claude Code has one that it has yet to take. */
  get hasTyped(): boolean {
    return this.all.some(({ state }) => state === 'typed');
  }

  get(id: string): Message | undefined {
    return this.#entries.get(id)?.message;
  }

  /** False if this id has come before. */
  add({ id, prompt, viewerId }: Request): boolean {
    if (this.#entries.has(id)) return false;
    const text = (wordsOf(prompt) || promptText(prompt)).slice(0, TEXT_LENGTH);
    const message: Message = { id, viewerId, text, state: 'queued' };
    this.#entries.set(id, { message, prompt });
    for (const old of this.all.slice(0, -REMEMBERED)) if (!isOnItsWay(old)) this.#entries.delete(old.id);
    this.#publish(message);
    return true;
  }

  /** `text` is as it went into the input box. */
  noteTyped(id: string, text: string, isCommand: boolean): void {
    const entry = this.#entries.get(id);
    if (entry) entry.typed = { text, isCommand };
    this.tell(id, { type: 'typed' });
  }

  tell(id: string, signal: Signal): void {
    const entry = this.#entries.get(id);
    const state = entry && advance(entry.message, signal);
    if (!entry || !state || state === entry.message) return;
    const { text, viewerId } = entry.message;
    entry.message = { id, text, viewerId, ...state };
    if (state.state === 'taken' && entry.prompt) this.#show(entry, userEvent(entry.prompt));
    this.#publish(entry.message);
  }

  /** Takes a person's words from the conversation. They may be anyone's if someone has typed in a terminal. */
  noteRecorded(event: UserEvent, mayBeTerminals: boolean): void {
    const awaited = [...this.#entries.values()].filter(({ typed }) => typed);
    const same = awaited.find(({ typed }) => typed && isSameMessage(typed.text, event.text));
    // A mod can rewrite a prompt, and a command is recorded under its main name.
    const isLikely = ({ typed, message }: Entry): boolean =>
      message.state !== 'returned' && (typed?.isCommand ? event.text.startsWith('/') : !mayBeTerminals);
    const entry = same ?? awaited.find(isLikely);
    this.#lastRecorded = entry?.message.id;
    if (entry) entry.recordId = event.recordId;
    if (!entry || (entry.message.state === 'returned' && entry.prompt)) this.#eventLog.add(event);
    else if (!same && !entry.typed?.isCommand && entry.prompt) this.#show(entry, event);
    for (const each of entry ? [entry] : awaited) {
      // A person can pull the queue into the input box, and send it with words of their own.
      const isIn = each === entry || quotes(event.text, each.typed?.text ?? '');
      if (each !== entry && isIn) each.prompt = undefined;
      if (isIn) this.tell(each.message.id, { type: 'taken' });
      each.typed = isIn ? undefined : each.typed && { ...each.typed, mayBeConfused: true };
    }
  }

  /** Claude is sure to take this prompt, and has yet to record it. */
  noteAccepted(text: string): void {
    const entry = this.#typed.find(({ typed }) => typed && isSameMessage(typed.text, text));
    if (entry) this.tell(entry.message.id, { type: 'taken' });
  }

  /** Claude has forgotten words that were typed in its terminal, and that viewers have been shown. */
  noteWithdrawn(text: string): void {
    this.#publish({ id: randomUUID(), text, state: 'returned', setback: { type: 'cancelled' } });
  }

  /** Claude has ended without recording the last words that it took, so a resume will lack them. */
  noteUnrecorded(): void {
    const entry = this.#entries.get(this.#lastRecorded ?? '');
    if (entry) entry.typed = { text: entry.message.text, isCommand: false };
  }

  /** The message that Claude Code's refusal is about. */
  rejectedBy(words: string, mayBeTerminals: boolean): string | undefined {
    const isQuoted = ({ typed }: Entry): boolean =>
      !!typed && (typed.isCommand || words.includes(typed.text.trim().slice(0, 100)));
    return (this.#typed.find(isQuoted) ?? (mayBeTerminals ? undefined : this.#typed.at(-1)))?.message.id;
  }

  /** A command may leave no record, or only after its output, so any sign of life shows that Claude has it. */
  takeCommand(): void {
    for (const { message, typed } of this.#typed) if (typed?.isCommand) this.tell(message.id, { type: 'taken' });
  }

  /** Settles the messages of a turn that has ended. */
  endTurn(ids: string[], outcome: TurnOutcome): void {
    const setback: LossReason =
      'error' in outcome
        ? { type: 'failed', ...outcome }
        : { type: isCancelled(outcome) ? 'cancelled' : 'passed-over' };
    if (setback.type === 'passed-over') this.takeCommand();
    for (const entry of ids.flatMap((id) => this.#entries.get(id) ?? [])) {
      const { message, typed } = entry;
      const isUnsure = setback.type === 'failed' || typed?.mayBeConfused;
      const lacksRecord = message.state === 'taken' && typed && !typed.isCommand && setback.type === 'failed';
      if (isOnItsWay(message) || lacksRecord)
        this.tell(message.id, { type: isUnsure ? 'given-up' : 'returned', setback });
      if (entry.message.state !== 'unknown') entry.typed = undefined;
    }
  }

  get #typed(): Entry[] {
    return [...this.#entries.values()].filter(({ message }) => message.state === 'typed');
  }

  #show(entry: Entry, event: UserEvent): void {
    entry.prompt = undefined;
    this.#eventLog.add({
      ...event,
      recordId: entry.recordId,
      viewerId: entry.message.viewerId,
      messageId: entry.message.id,
    });
  }

  #publish(message: Message): void {
    this.#eventLog.add({ type: 'message', message });
    this.changed.emit(message);
  }
}

function wordsOf(prompt: Prompt): string {
  return promptText(prompt.filter(({ type }) => type !== 'image'));
}

function userEvent(prompt: Prompt): UserEvent {
  const images = prompt.flatMap((part) => (part.type === 'image' ? { mimeType: part.mimeType, data: part.data } : []));
  return { type: 'user', text: wordsOf(prompt), ...(images.length > 0 && { images }) };
}

/** A message's next state. Only what was never typed, or what Claude gave back, is ever said not to have been sent. */
export function advance(message: MessageState, signal: Signal): MessageState {
  const { state } = message;
  if (state === 'returned') return message;
  switch (signal.type) {
    case 'typed':
      return state === 'queued' ? { state: 'typed' } : message;
    case 'taken':
      return state === 'taken' ? message : { state: 'taken' };
    case 'returned':
      return { state: 'returned', setback: signal.setback };
    case 'given-up':
      return state === 'unknown'
        ? message
        : { state: state === 'queued' ? 'returned' : 'unknown', setback: signal.setback };
  }
}
