import type { Card, Reply } from '../model/cards.ts';
import type { SessionEvent } from '../model/events.ts';
import type { Message } from '../model/messages.ts';
import type { LastTurn, RewindOutcome } from '../model/outcomes.ts';
import type { Prompt } from '../model/prompt.ts';
import type { Choices, QuestionPolicy, SessionStatus, SlashCommand, TerminalSize, View } from '../model/session.ts';
import type { HistoryMark } from '../session/state/event-log.ts';

/** Goes up when an older viewer would misread a newer host, or the other way round. */
export const PROTOCOL_VERSION = 2;

/** What a starting host reports once its session can be joined. */
export const HOST_READY = 'ready';

export interface ViewerIdentity {
  /** For other viewers' notices, such as "Zed" or "tandem chat". */
  name: string;
  view: View;
  /** A page on a phone: dropping off without a goodbye keeps the session alive for ten minutes. */
  lingers?: boolean;
}

/** A place in one host's numbered stream. */
export interface FeedPosition {
  feedId: string;
  next: number;
}

export interface Snapshot {
  viewerId: string;
  status: SessionStatus;
  cards: Card[];
  /** The messages on their way, and the last few others. */
  messages: Message[];
  /** Unset until a Claude with the mod has listed them. */
  commands?: SlashCommand[];
  /** The conversation so far is the transcripts up to this mark, then the event log from its number up to `position`. */
  history: HistoryMark;
  position: FeedPosition;
  /** What the session had when it last ran and has no longer, in words. */
  losses: string[];
}

export interface LiveSession extends SessionStatus {
  /** The host's process id. */
  pid: number;
  viewers: number;
  cards: Card[];
  /** What it waits for, on one line. */
  asks?: string;
  /** When something last happened, as ISO 8601. */
  updatedAt: string;
  /** Unset if the last turn went well. */
  lastTurn?: LastTurn;
  /** Claude Code's folder for its account. */
  configFolder: string;
  /** Messages that have yet to reach Claude. */
  queued: number;
  /** Whether it goes on after its last viewer has left. */
  outlivesViewers: boolean;
  questions: QuestionPolicy;
}

/** `sent`: Claude has the message. `queued`: the session has, and it waits for a card or for the running turn. */
export type Delivery = 'sent' | 'queued';

/** A message, under an id of its sender's. The session takes each id once. */
export interface OutgoingMessage {
  id: string;
  prompt: Prompt;
}

/** What a connection may ask of a host. Only `join` makes it a viewer, which keeps the session alive. */
export interface HostMethods {
  describe(): LiveSession;
  /** Describes the session once it is idle or needs a person, which may be at once. */
  settled(): LiveSession;
  /** Like `join`, but the connection does not count as a viewer. */
  observe(): Snapshot;
  /** Like `prompt`, but it settles no card, and the session stays alive for it. Fails if Claude did not take it. */
  send(params: OutgoingMessage): Delivery;
  /** Like `cancel`, but resolves once the turn has stopped. */
  stopTurn(): null;
  /** Resolves once the transcript has what viewers have been shown. */
  written(): null;
  rename(params: { name: string }): null;
  /** Claude's screen as plain text. It is empty while no Claude runs. */
  screen(): string;
  /**
   * Resolves with the outcome once Claude has the reply; fails with `already-answered` for the loser of a race.
   * The winner's `next` messages go ahead of all that is queued.
   */
  reply(params: { cardId: string; reply: Reply; next?: OutgoingMessage[] }): string;
  /** How a card was closed, or null if it has not been. With `wait`, a card that is open is waited for. */
  outcome(params: { cardId: string; wait: boolean }): string | null;

  join(params: ViewerIdentity): Snapshot;
  /** Waits for events from number `from` on. `first` is later than `from` if the older ones are no longer kept. */
  read(params: { from: number }): { first: number; events: SessionEvent[] };
  setView(params: { view: View }): null;
  /** From now on the session goes on without viewers, until it has been idle and unwatched for an hour. */
  keepAlive(): null;
  /** From now on this command is run too, whenever the session needs its user. */
  notifyWith(params: { command: string }): null;
  /** From now on a question is a card, although a `chat` viewer is connected. */
  askOnCards(): null;
  /** A command's file has changed, which Claude Code notices and does not announce. */
  relistCommands(): null;
  leave(): null;

  /** Queues a message for a turn of its own. */
  prompt(params: OutgoingMessage): null;
  /** Sends a message into the running turn, or begins one. */
  steer(params: OutgoingMessage): 'injected' | 'startedNewTurn';
  cancel(): null;
  /** Stops one of the status's `background` tasks, and resolves once it has stopped. */
  stopTask(params: { id: string }): null;
  /** Has Claude forget the prompt with this record, and all after it. Files stay as they are. */
  rewind(params: { recordId: string }): RewindOutcome;
  choose(params: Choices): SessionStatus;
  /** This viewer cannot show the card. That is no refusal. */
  abstain(params: { cardId: string }): null;

  /** Starts Claude if need be. The screen so far comes as the first `terminalOutput`. */
  openTerminal(params: TerminalSize): null;
  closeTerminal(): null;
  terminalInput(params: { data: string }): null;
  terminalResize(params: TerminalSize): null;
}

export interface TerminalEnd {
  exitCode: number;
  /** The session whose conversation was picked in Claude's interface. */
  goesOnIn?: string;
}

/** What a host tells a connection unasked. */
export interface ViewerMethods {
  terminalOutput(params: { data: string }): null;
  /** Claude has exited. */
  terminalExit(params: TerminalEnd): null;
}
