import type { Reply } from '../../model/cards.ts';
import type { StoredAnswer } from '../../model/questions.ts';
import type { Choices, OfferedCommand, TerminalSize, View } from '../../model/session.ts';
import type { Baseline, ChangeList, FileDiff } from './changes.ts';
import type { ListedSession } from './messages.ts';

/** Of one message, images included. */
export const ATTACHMENT_LIMITS = { count: 8, megabytes: 20 };
/** The page scales each image to fit these. Base64 makes it a third larger, and the API takes 5 MB of that. */
export const IMAGE_LIMITS = { bytes: 2_500_000, edgePixels: 2000 };

/** The model or effort that Claude Code picks by itself. */
export const DEFAULT_CHOICE = 'default';

/** An image that Claude is to see, or with a `name` any other file. `data` is base64. */
export interface Attachment {
  mimeType: string;
  data: string;
  name?: string;
}

export interface Message {
  /** A message that is sent again with the same id reaches Claude once. */
  messageId: string;
  text: string;
  attachments?: Attachment[];
}

export interface ModelOffer {
  models: { value: string; name: string }[];
  /** The `value` of the model that was asked about, which the list always has. */
  picked: string;
  /** The levels that this model takes, if any. */
  efforts: string[];
}

export interface PushTarget {
  endpoint: string;
  keys: { p256dh: string; auth: string };
}

/** For the socket of one session. */
export type SessionCommand =
  /** Succeeds once the session has the message. Its events tell what comes of it. */
  | ({ type: 'send' } & Message)
  | { type: 'reply'; cardId: string; reply: Reply }
  | { type: 'choose'; choices: Choices }
  | { type: 'stop-task'; taskId: string }
  | { type: 'rewind'; recordId: string }
  | { type: 'view'; view: View }
  | { type: 'looking'; isLooking: boolean }
  | { type: 'cancel' | 'resume' | 'end' | 'terminal-close' }
  | { type: 'terminal-open' | 'terminal-resize'; size: TerminalSize }
  | { type: 'terminal-input'; data: string }
  | { type: 'commands' }
  | { type: 'files'; search: string }
  | { type: 'changes'; baseline: Baseline }
  | { type: 'file-diff'; baseline: Baseline; path: string };

export interface NewSession {
  folder: string;
  worktree: boolean;
  name?: string;
  choices: Choices;
}

/** For the list's socket. */
export type HomeCommand =
  | ({ type: 'start' } & NewSession & Message)
  | { type: 'rename'; sessionId: string; name: string }
  | { type: 'end-session'; sessionId: string }
  | { type: 'remove-worktree'; sessionId: string }
  | { type: 'commands'; folder: string }
  | { type: 'files'; folder: string; worktree: boolean; search: string }
  | { type: 'search'; search: string }
  | { type: 'folders' }
  | { type: 'models'; picked?: string }
  | { type: 'stored-answers' }
  | { type: 'forget' | 'restore'; answer: StoredAnswer }
  | { type: 'push-key' }
  | { type: 'push-on'; target: PushTarget }
  | { type: 'push-off'; endpoint: string }
  | { type: 'push-is-on'; endpoint: string };

export type Command = SessionCommand | HomeCommand;

interface Results {
  commands: OfferedCommand[];
  files: string[];
  changes: ChangeList;
  'file-diff': FileDiff;
  /** The new session's id. */
  start: string;
  search: ListedSession[];
  /** What was removed, in words. */
  'remove-worktree': string;
  /** The one to pick by default comes first. */
  folders: string[];
  models: ModelOffer;
  'stored-answers': StoredAnswer[];
  'push-key': string;
  'push-is-on': boolean;
}

export type ResultOf<Asked extends Command> = Asked['type'] extends keyof Results ? Results[Asked['type']] : unknown;

/** Each command is the `params` of a JSON-RPC request with this method. */
export const PERFORM = 'perform';
