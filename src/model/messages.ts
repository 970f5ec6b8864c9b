import type { Failure } from '../lib/errors.ts';

/** Why Claude does not have a message, or may not. */
export type LossReason =
  | { type: 'cancelled' }
  /** `words` are Claude Code's own, as when a hook blocks the message or it names no command. */
  | { type: 'rejected'; words: string }
  /** Claude came to rest without it. */
  | { type: 'passed-over' }
  | { type: 'failed'; error: Failure };

/** Where a viewer's message is on its way to Claude. */
export type MessageState =
  /** The session has it. */
  | { state: 'queued' }
  /** Claude Code has it, in its input box or its own queue. */
  | { state: 'typed' }
  /** The message is part of the conversation. A cancel before any reply can still return it. */
  | { state: 'taken' }
  | { state: 'returned'; setback: LossReason }
  /** The message was typed, and nothing says what came of it. It can still be taken. */
  | { state: 'unknown'; setback: LossReason };

/** `id` is its sender's. Sending one id twice is harmless. `text` is for a person to read. */
export type Message = { id: string; text: string; viewerId?: string } & MessageState;

export type LostMessage = Extract<Message, { setback: LossReason }>;

export function isOnItsWay({ state }: MessageState): boolean {
  return state === 'queued' || state === 'typed';
}

export function isLost(message: Message): message is LostMessage {
  return 'setback' in message;
}
