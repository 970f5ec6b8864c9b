import type { Card, Reply } from '../model/cards.ts';
import type { SessionEvent } from '../model/events.ts';
import type { Prompt } from '../model/prompt.ts';
import type { Choices, SessionStatus, TerminalSize, View } from '../model/session.ts';
import type { HistoryMark } from '../session/state/event-log.ts';

/** Goes up when an older viewer would misread a newer host, or the other way round. */
export const PROTOCOL_VERSION = 1;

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
  /** The conversation so far is the transcripts up to this mark, then the feed from its number up to `position`. */
  history: HistoryMark;
  position: FeedPosition;
}

export interface LiveSession extends SessionStatus {
  /** The host's. */
  pid: number;
  viewers: number;
  cards: Card[];
}

/** What a connection may ask of a host. Only `join` makes it a viewer, which keeps the session alive. */
export interface HostMethods {
  describe(): LiveSession;
  /** Resolves with the outcome once Claude has the reply; fails with `already-answered` for the loser of a race. */
  reply(params: { cardId: string; reply: Reply }): string;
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
  leave(): null;

  /** Queues a prompt. Its `turn-end` event carries `promptId`. */
  prompt(params: { promptId: string; prompt: Prompt }): null;
  steer(params: { prompt: Prompt }): 'injected' | 'startedNewTurn';
  cancel(): null;
  /** Stops one of the status's `background` tasks, and resolves once it has stopped. */
  stopTask(params: { id: string }): null;
  choose(params: Choices): SessionStatus;
  /** This viewer cannot show the card. That is no refusal. */
  abstain(params: { cardId: string }): null;

  /** Starts Claude if need be. The screen so far comes as the first `terminalOutput`. */
  openTerminal(params: TerminalSize): null;
  closeTerminal(): null;
  terminalInput(params: { data: string }): null;
  terminalResize(params: TerminalSize): null;
}

/** What a host tells a connection unasked. */
export interface ViewerMethods {
  terminalOutput(params: { data: string }): null;
  /** Claude has exited. */
  terminalExit(params: { exitCode: number }): null;
}
