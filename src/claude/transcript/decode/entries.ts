import type { ConversationEvent } from '../../../model/events.ts';
import type { Tokens } from '../../../model/tokens.ts';

export type ApiErrorKind = 'login' | 'refusal' | 'max_tokens' | 'other';

/** A record and the StopFailure hook name an error alike. */
export function apiErrorKind(error: unknown): ApiErrorKind {
  if (error === 'authentication_failed') return 'login';
  return error === 'max_output_tokens' ? 'max_tokens' : 'other';
}

/** What a transcript says about the run itself, beside the conversation. */
export type TranscriptMarker =
  /** `turn_duration`: the main conversation has stopped, with this many subagents and workflows still at work. */
  | { type: 'turn-over'; subagents: number }
  | { type: 'interrupted' }
  /** The turn ended on an API error, in Claude Code's own words. It is not also a `text` event. */
  | { type: 'api-error'; kind: ApiErrorKind; message: string }
  /** A built-in slash command has written its output, which came just before as `text`. */
  | { type: 'command-over' }
  | { type: 'command-unknown' }
  /** A message that came in mid-turn is now in Claude Code's queue. */
  | { type: 'queued' }
  /** Background work has ended or was stopped. Claude may be told only much later. */
  | { type: 'task-over'; taskId: string }
  /** Background work has ended, and Claude is told. */
  | { type: 'task-ended'; taskId: string }
  /** Claude has been given something that is not the user's. The notices just before say what. */
  | { type: 'self-started' }
  /** What comes next is not written yet, in a subagent's file. Only the follower sees this. */
  | { type: 'lagging' }
  | { type: 'title'; title: string }
  /** `spent` is what has been used since the last of these. */
  | { type: 'context-used'; tokens: number; spent: Tokens };

export type TranscriptEntry = ConversationEvent | TranscriptMarker;
