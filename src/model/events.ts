import type { Failure } from '../lib/errors.ts';
import type { Card } from './cards.ts';
import type { StoredAnswer } from './questions.ts';
import type { SessionStatus } from './session.ts';
import type { Tokens } from './tokens.ts';
import type { Task, ToolCall } from './tools.ts';

export type StopReason = 'end_turn' | 'cancelled' | 'refusal' | 'max_tokens';

export type TurnOutcome = { stopReason: StopReason } | { error: Failure };

/** What a conversation is made of. A stored one replays as these. */
export type ConversationEvent =
  /** `viewerId` is the viewer that sent it, which has shown it already. `messageId` is that viewer's own. */
  | { type: 'user'; text: string; images?: { mimeType: string; data: string }[]; viewerId?: string; messageId?: string }
  /** A piece of Markdown. Pieces with one `messageId` join as they are; another id begins a new paragraph. */
  | { type: 'text'; text: string; messageId: string }
  | { type: 'thought'; text: string; messageId: string }
  /** The call's whole state, which replaces any earlier one. */
  | { type: 'tool'; call: ToolCall }
  /** The whole list. */
  | { type: 'tasks'; tasks: Task[] }
  /** Plain text from Tandem or Claude Code, not from the model. With `stored` it tells that those answered a call. */
  | {
      type: 'notice';
      level: 'info' | 'warning' | 'error';
      text: string;
      stored?: { callId: string; answers: StoredAnswer[] };
      /** The card whose accepted reply did not count after all. */
      lostReplyTo?: string;
    }
  | { type: 'compaction'; id: string; status: 'running' | 'completed' | 'failed'; summary?: string };

export type SessionEvent =
  | ConversationEvent
  /** More output of a running command. The pieces are a prefix of the `shell.output` that its last state has. */
  | { type: 'tool-output'; callId: string; data: string }
  /** A message that was shown is no part of Claude's conversation after all. */
  | { type: 'message-returned'; messageId: string; reason: string }
  | { type: 'card'; card: Card }
  /** Text has come for a card that went up before it. With `isWhole` the card's warning no longer holds. */
  | { type: 'card-text'; cardId: string; explanation: string; isWhole: boolean }
  /** `outcome` is a sentence for a person. `viewerId` is set when a viewer answered. */
  | { type: 'card-closed'; cardId: string; outcome: string; viewerId?: string }
  | { type: 'status'; status: SessionStatus }
  /** Comes after all else of its turn. `promptId` is unset for a turn begun in the terminal or by Claude itself. */
  | { type: 'turn-end'; outcome: TurnOutcome; promptId?: string; tokens?: Tokens };

export const STOP_MESSAGES: Record<Exclude<StopReason, 'end_turn'>, string> = {
  cancelled: 'Cancelled.',
  refusal: 'The model refused to go on.',
  max_tokens: 'The reply was cut off at the token limit.',
};

/** Why a turn did not finish, in a sentence, if it did not. */
export function problemOf(outcome: TurnOutcome): string | undefined {
  if ('error' in outcome) return outcome.error.message;
  return outcome.stopReason === 'end_turn' ? undefined : STOP_MESSAGES[outcome.stopReason];
}

export const COMPACTION_TEXTS: Record<Extract<ConversationEvent, { type: 'compaction' }>['status'], string> = {
  running: 'Compacting the conversation…',
  completed: 'The conversation was compacted.',
  failed: 'The conversation could not be compacted.',
};
