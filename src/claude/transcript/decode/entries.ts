import type { ConversationEvent } from '../../../model/events.ts';
import type { TurnOutcome } from '../../../model/outcomes.ts';
import type { Tokens } from '../../../model/tokens.ts';

export type ApiErrorKind = 'login' | 'refusal' | 'max_tokens' | 'other';

/** A record and the StopFailure hook name an error alike. */
export function apiErrorKind(error: unknown): ApiErrorKind {
  if (error === 'authentication_failed') return 'login';
  return error === 'max_output_tokens' ? 'max_tokens' : 'other';
}

export function apiErrorOutcome(kind: ApiErrorKind, message = 'The request to the API failed.'): TurnOutcome {
  if (kind === 'refusal' || kind === 'max_tokens') return { stopReason: kind };
  if (kind === 'other') return { error: { code: 'claude-failed', message } };
  return {
    error: { code: 'login-required', message: `${message}\nTo sign in, run "claude auth login" in a terminal.` },
  };
}

/** What a transcript says about the run itself, beside the conversation. */
export type TranscriptMarker =
  /** `turn_duration`: the main conversation has stopped, with this many subagents and workflows still at work. */
  | { type: 'turn-over'; subagents: number }
  | { type: 'interrupted' }
  /** The turn ended on an API error, in Claude Code's own words. It is not also a `text` event. */
  | { type: 'api-error'; kind: ApiErrorKind; message: string }
  /** A command's output, which viewers get as `text`. */
  | { type: 'printed'; text: string; messageId: string }
  /** A built-in slash command has written its output, which came just before. */
  | { type: 'command-over' }
  /** A hook has blocked a prompt, or it named no command. The notice just before has the same words. */
  | { type: 'prompt-rejected'; words: string; isUnknownCommand: boolean }
  /** The messages that wait in Claude Code's own queue. `hasGrown` if one has just come. */
  | { type: 'queue'; texts: string[]; hasGrown: boolean }
  /** Background work has ended or was stopped. Claude may be told only much later. */
  | { type: 'task-finished'; taskId: string }
  /** Claude is told that background work has ended. */
  | { type: 'task-reported'; taskId: string }
  /** Claude has been given something that is not the user's. The notices just before say what. */
  | { type: 'self-started' }
  /** What comes next is not written yet, in a subagent's file. Only the follower sees this. */
  | { type: 'lagging' }
  | { type: 'subagent-spent'; tokens: Tokens }
  | { type: 'title'; title: string }
  | { type: 'moved'; folder: string }
  /** This record goes on from an earlier one than the last reply. */
  | { type: 'rewound' }
  /** `spent` is what has been used since the last of these. `model` is the name that was asked for. */
  | { type: 'context-used'; tokens: number; spent: Tokens; model?: string; effort?: string };

/** The agents of a workflow share one call, so their words also name the agent. */
export type TranscriptEntry = (ConversationEvent & { agentId?: string }) | TranscriptMarker;
