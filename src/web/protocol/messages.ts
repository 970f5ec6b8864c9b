import type { Failure } from '../lib/errors.ts';
import type { Reply } from '../model/cards.ts';
import type { SessionEvent } from '../model/events.ts';
import type { Mode, SessionStatus, TerminalSize, View } from '../model/session.ts';

// The page keeps one WebSocket for the list, and one for the session that it shows. Each frame is one JSON message.

/** The server speaks at least this often, so that the page can tell a quiet connection from a dead one. */
export const BEAT_MS = 5000;

export interface ListedSession {
  id: string;
  title: string;
  cwd: string;
  state: SessionStatus['state'] | 'ended';
  /** What it waits for. */
  asks?: string;
  /** When an ended session was last used, in milliseconds since the epoch. */
  usedAt?: number;
}

export interface SessionListing {
  /** Those that wait come first, and those that have ended last. */
  sessions: ListedSession[];
  /** A sentence for each thing that could not be listed. */
  problems: string[];
}

/** `build` changes with the page's code, which tells a page left open across an upgrade to reload. */
export type ListMessage = { type: 'list'; build: string; listing: SessionListing };

/** A `cursor` is the place in a live session's stream. A page that reconnects with it gets only what came since. */
export type SessionMessage =
  /** A part of the conversation so far. The parts replace what the page shows, at the next `loaded`. */
  | { type: 'history'; events: SessionEvent[] }
  | { type: 'loaded'; live?: { status: SessionStatus; cursor: string } }
  /** In place of the two above: what the page shows is still good. */
  | { type: 'resumed' }
  | { type: 'event'; event: SessionEvent; cursor: string }
  | { type: 'ended' }
  | { type: 'failed'; message: string }
  | { type: 'terminal-output'; data: string }
  | { type: 'terminal-exit' }
  | { type: 'done'; id: number; failure?: Failure };

export type ServerMessage = ListMessage | SessionMessage | { type: 'beat' };

export type Command =
  /** A message that is sent again with the same `messageId` reaches Claude once. */
  | { type: 'send'; messageId: string; text: string }
  | { type: 'reply'; cardId: string; reply: Reply }
  | { type: 'cancel' }
  | { type: 'mode'; mode: Mode }
  | { type: 'view'; view: View }
  | { type: 'end' }
  | { type: 'terminal-open'; size: TerminalSize }
  | { type: 'terminal-resize'; size: TerminalSize }
  | { type: 'terminal-input'; data: string }
  | { type: 'terminal-close' };

/** Each is answered by a `done` with its id. */
export interface PageRequest {
  id: number;
  command: Command;
}
