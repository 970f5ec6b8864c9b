import type { Reply } from '../../model/cards.ts';
import type { OfferedCommand } from '../../model/commands.ts';
import type { Prompt } from '../../model/prompt.ts';
import type { StoredAnswer } from '../../model/questions.ts';
import type { Choices, TerminalSize, View } from '../../model/session.ts';
import type { Baseline, ChangeList, FileDiff } from './changes.ts';
import type { ListedSession } from './messages.ts';

/** The page scales each image to fit these. Base64 makes it a third larger, and the API takes 5 MB of that. */
export const IMAGE_LIMITS = { count: 8, bytes: 2_500_000, edgePixels: 2000 };

/** The model or effort that Claude Code picks by itself. */
export const DEFAULT_CHOICE = 'default';

/** `data` is base64. */
export interface Image {
  mimeType: string;
  data: string;
}

export interface Message {
  /** A message that is sent again with the same id reaches Claude once. */
  messageId: string;
  text: string;
  images?: Image[];
}

export function promptOf({ text, images = [] }: Message): Prompt {
  const words: Prompt = text.trim() ? [{ type: 'text', text }] : [];
  return [...words, ...images.map((image) => ({ type: 'image' as const, ...image }))];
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
  | { type: 'search'; search: string }
  | { type: 'folders' }
  | { type: 'models'; picked?: string }
  | { type: 'stored-answers' }
  | { type: 'forget'; question: string; project?: string }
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
  /** The one to pick by default comes first. */
  folders: string[];
  models: ModelOffer;
  'stored-answers': StoredAnswer[];
  'push-key': string;
  'push-is-on': boolean;
}

export type ResultOf<Asked extends Command> = Asked['type'] extends keyof Results ? Results[Asked['type']] : unknown;

/** Each is answered by a `done` with its id. */
export interface PageRequest<Asked extends Command = Command> {
  id: number;
  command: Asked;
}
