import type { SessionEvent } from '../../model/events.ts';
import type { Choices, SessionStatus } from '../../model/session.ts';

// The page keeps one WebSocket for the list, and one for the session that it shows. Each frame is one of these
// messages, or the JSON-RPC response to a command.

/** The server speaks at least this often, so that the page can tell a quiet connection from a dead one. */
export const BEAT_MS = 5000;

export interface ListedSession {
  id: string;
  title: string;
  name?: string;
  cwd: string;
  /** `cwd`, or for a worktree the same place in its repository. */
  project: string;
  branch?: string;
  /** `elsewhere` is open in a plain `claude`. */
  state: SessionStatus['state'] | 'ended' | 'elsewhere';
  /** What it waits for. */
  asks?: string;
  /** What it was doing, if it has ended without anyone ending it. */
  cutOff?: string;
  /** When a session that is not live was last used, in milliseconds since the epoch. */
  usedAt?: number;
  /** The session has no conversation yet, and so none to resume. */
  isUnbegun?: boolean;
  costUsd?: number;
  /** For a search: the line in which it was found. */
  match?: string;
}

export function isLive({ state }: ListedSession): boolean {
  return state !== 'ended' && state !== 'elsewhere';
}

export interface SessionListing {
  /** Sessions that wait come first, and ended ones last. */
  sessions: ListedSession[];
  /** A sentence for each thing that could not be listed. */
  problems: string[];
}

/** `build` changes with the page's code, which tells a page left open across an upgrade to reload. */
export type ListMessage = { type: 'list'; build: string; listing: SessionListing };

/** What the message box shows of a session, live or ended. */
export type ComposerStatus = Pick<SessionStatus, keyof Choices | 'deferred' | 'usage' | 'spent'>;

/** A `cursor` is the place in a live session's stream. A page that reconnects with it gets only what came since. */
export type SessionMessage =
  /** A part of the conversation so far. The parts replace what the page shows, at the next `loaded`. */
  | { type: 'history'; events: SessionEvent[] }
  | { type: 'loaded'; live?: { status: SessionStatus; cursor: string; viewerId: string }; stored?: ComposerStatus }
  /** In place of the two above: what the page shows is still good. */
  | { type: 'resumed'; viewerId: string }
  | { type: 'event'; event: SessionEvent; cursor: string }
  | { type: 'ended' }
  /** After `ended`, or a `loaded` that is not live: nobody ended the session, its host was killed or crashed. */
  | { type: 'died' }
  | { type: 'failed'; message: string }
  | { type: 'terminal-output'; data: string }
  | { type: 'terminal-exit' };

export type ServerMessage = ListMessage | SessionMessage | { type: 'beat' };

/** What the service worker gets from the browser's push service. */
export interface PushMessage {
  title: string;
  body: string;
  sessionId: string;
  cardId?: string;
}
