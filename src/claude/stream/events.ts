import type { Failure } from '../../lib/errors.ts';
import type { Card } from '../../model/cards.ts';
import type { ConversationEvent, SessionEvent } from '../../model/events.ts';
import type { CardOutcome, TurnOutcome } from '../../model/outcomes.ts';
import type { Mode, SessionStatus } from '../../model/session.ts';
import type { Tokens } from '../../model/tokens.ts';
import type { HookEvent } from '../hooks/events.ts';
import type { TranscriptMarker } from '../transcript/decode/entries.ts';

type UserEvent = Extract<ConversationEvent, { type: 'user' }>;

/** `too-old`: it has no mods of the kind needed. `not-loaded`: it gave no reason. `lost`: the mod has stopped. */
export type ModAbsence = 'too-old' | 'policy' | 'not-loaded' | 'lost';

/** What viewers get as it is. */
export type OutputEvent =
  Exclude<ConversationEvent, UserEvent> | Extract<SessionEvent, { type: 'tool-output' | 'cut-off' | 'input-changed' }>;

/** What one Claude did, in the order in which it did it. They are the same with the mod and without. */
export type ClaudeEvent =
  | OutputEvent
  // Prompts
  /** A person's words have joined the conversation. */
  | UserEvent
  /** The prompt that has just gone in is sure to join it. */
  | { type: 'prompt-accepted'; text: string }
  | { type: 'prompt-rejected'; words: string; isUnknownCommand: boolean }
  /** Claude had put this message back into its input box, where it no longer is. */
  | { type: 'prompt-returned'; messageId: string }
  /** Claude has put a person's own prompt back into its input box, and forgotten it. */
  | { type: 'prompt-withdrawn'; text: string }
  /** Claude ended before it had recorded its last prompt. */
  | { type: 'prompt-unrecorded' }
  /** Words of a reply that have to reach it as a message. No message gets past its question picker but by a restart. */
  | { type: 'words-due'; text: string; isPastPicker: boolean }
  // Work
  | { type: 'work-began' }
  | { type: 'work-stopping'; outcome: TurnOutcome }
  /** Comes after all output of that work. */
  | { type: 'work-ended'; outcome: TurnOutcome }
  /** A request has been made. `contextUsed` is unset for a subagent's. */
  | { type: 'spent'; tokens: Tokens; contextUsed?: number }
  /** Claude Code's running total for a conversation. The first of a run comes before any request has added to it. */
  | { type: 'cost'; conversationId: string; usd: number }
  // Waits
  /** Comes after the text that leads up to it. */
  | { type: 'wait-began'; card: Card }
  | { type: 'wait-explained'; cardId: string; explanation: string; isWhole: boolean }
  | { type: 'wait-ended'; cardId: string; outcome: CardOutcome; viewerId?: string }
  | { type: 'reply-failed'; cardId: string; error: Failure }
  // The conversation and its file
  | { type: 'transcript'; path: string; bytes: number }
  /** All events so far are in that many bytes of it. `running` are its calls that go on in the background. */
  | { type: 'recorded'; bytes: number; running: string[] }
  | { type: 'rewound'; viewerId?: string }
  | { type: 'titled'; title: string }
  // How it runs
  | { type: 'mode'; mode: Mode; isFromApproval?: true }
  | { type: 'model'; model?: string; effort?: string }
  /** By the settings in force, of which some may be in no file. */
  | { type: 'modes-disabled'; modes: Mode[] }
  | { type: 'speed'; isFast: boolean }
  /** The user has given it these for the session, which Claude Code forgets when it ends. */
  | { type: 'granted'; folders: string[]; rules: string[] }
  | { type: 'moved'; folder: string }
  | { type: 'status'; facts: Partial<Pick<SessionStatus, 'usage' | 'doing' | 'thinking' | 'background' | 'scheduled'>> }
  | { type: 'context-size'; tokens: number }
  | Extract<SessionEvent, { type: 'commands' }>
  | { type: 'mod-absent'; cause: ModAbsence };

export type Emit = (event: ClaudeEvent) => void;

/** `whole`: the text has gone out. `overdue`: the card can wait no longer, and has to say so. */
export type TextState = 'awaited' | 'whole' | 'overdue';

/** Sends out all that has come. `callIds` are the calls that wait, or `undefined` while they are not known. */
export type TextBefore = (callIds: string[] | undefined) => TextState;

/** Where it comes from that Claude has written something or has finished: the mod, or inference. */
export interface Source {
  noteHook(event: HookEvent): void;
  noteMarker(marker: TranscriptMarker): void;
  /** For a wait that begins now. */
  awaitText(kind: Card['kind'], agentId?: string): TextBefore;
}
