import type { Failure } from '../../lib/errors.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { SessionStatus } from '../../model/session.ts';

// The page keeps one WebSocket for the list, and one for the session that it shows. Each frame is one JSON message.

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
}

export function isLive({ state }: ListedSession): boolean {
  return state !== 'ended' && state !== 'elsewhere';
}

/** Whether each word of a search is somewhere in what the list shows of a session. */
export function fitsSearch({ name, title, cwd, branch, asks }: ListedSession, search: string): boolean {
  const fold = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const shown = fold([name, title, cwd, branch, asks].join('\n'));
  return fold(search)
    .split(/\s+/)
    .every((word) => shown.includes(word));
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
  | { type: 'loaded'; live?: { status: SessionStatus; cursor: string; viewerId: string } }
  /** In place of the two above: what the page shows is still good. */
  | { type: 'resumed'; viewerId: string }
  | { type: 'event'; event: SessionEvent; cursor: string }
  | { type: 'ended' }
  /** After `ended`, or a `loaded` that is not live: nobody ended the session, its host was killed or crashed. */
  | { type: 'died' }
  | { type: 'failed'; message: string }
  | { type: 'terminal-output'; data: string }
  | { type: 'terminal-exit' };

export type ServerMessage =
  ListMessage | SessionMessage | { type: 'done'; id: number; result?: unknown; failure?: Failure } | { type: 'beat' };

/** What the service worker gets from the browser's push service. */
export interface PushMessage {
  title: string;
  body: string;
  sessionId: string;
  cardId?: string;
}
