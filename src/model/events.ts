import type { Card } from './cards.ts';
import type { Message } from './messages.ts';
import type { CardOutcome, TurnOutcome } from './outcomes.ts';
import type { StoredAnswer } from './questions.ts';
import type { SessionStatus, SlashCommand } from './session.ts';
import type { Spent, Tokens } from './tokens.ts';
import type { Task, ToolCall } from './tools.ts';

/** What a conversation is made of. A stored one replays as these. */
export type ConversationEvent =
  /** A message that Claude has taken. One from a viewer has that viewer's id and the `Message`'s. */
  | {
      type: 'user';
      text: string;
      images?: { mimeType: string; data: string }[];
      viewerId?: string;
      messageId?: string;
      /** Set for a prompt that the conversation can be rewound to. */
      recordId?: string;
    }
  /** A piece of Markdown. Pieces with one `messageId` join as they are; another id begins a new paragraph. */
  | { type: 'text'; text: string; messageId: string }
  | { type: 'thought'; text: string; messageId: string }
  /** As `text`, from the subagent that the call `parentId` started. */
  | { type: 'subagent-text'; text: string; messageId: string; parentId: string }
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
      /** The notice tells of a request that is being retried, and is outdated by any later output. */
      isRetry?: true;
      /** The notice tells that Tandem's mod is missing, and why. */
      isModAbsent?: true;
      /** The notice tells of a failed hook, and is shown also for a subagent's. */
      isHookFailure?: boolean;
      /** Claude will ask in plain text, so the session waits for a message once the turn has ended. */
      awaitsMessage?: boolean;
    }
  | { type: 'compaction'; id: string; status: 'running' | 'completed' | 'failed'; summary?: string };

export type SessionEvent =
  | ConversationEvent
  /** More output of a running command. The pieces are a prefix of the `shell.output` that its last state has. */
  | { type: 'tool-output'; callId: string; data: string }
  /** Text that was shown, and that Claude Code never recorded, as it was stopped first. For the store alone. */
  | { type: 'cut-off'; text: string; messageId: string; at: number }
  /** A call ran with other input than its record has. For the store alone. */
  | { type: 'input-changed'; callId: string; input: ToolCall['input'] }
  /** The message's whole state, which replaces any earlier one. */
  | { type: 'message'; message: Message }
  /** Claude has forgotten some of what was shown. A replay from now on leaves that out. */
  | { type: 'rewound'; viewerId?: string }
  /** The whole list, as the running Claude has it. */
  | { type: 'commands'; commands: SlashCommand[] }
  | { type: 'card'; card: Card }
  /** Text has come for a card that went up before it. With `isWhole` the card's warning no longer holds. */
  | { type: 'card-text'; cardId: string; explanation: string; isWhole: boolean }
  /** `viewerId` is set when a viewer answered. */
  | { type: 'card-closed'; cardId: string; outcome: CardOutcome; viewerId?: string }
  | { type: 'status'; status: SessionStatus }
  /** Comes after all else of its turn. `messageIds` are the viewers' messages that it was for, taken or not.
   * `tokens` are the turn's, and `spent` is the whole session's. */
  | { type: 'turn-end'; outcome: TurnOutcome; messageIds: string[]; tokens?: Tokens; spent?: Spent };

export const COMPACTION_TEXTS: Record<Extract<ConversationEvent, { type: 'compaction' }>['status'], string> = {
  running: 'Compacting the conversation…',
  completed: 'The conversation was compacted.',
  failed: 'The conversation could not be compacted.',
};
