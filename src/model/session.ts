import type { Spent } from './tokens.ts';

export const MODES = ['default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'] as const;
export type Mode = (typeof MODES)[number];

export const MODE_LABELS: Record<Mode, { name: string; description: string }> = {
  default: { name: 'Manual', description: 'Asks before edits and commands' },
  acceptEdits: { name: 'Accept Edits', description: 'Edits files without asking' },
  plan: { name: 'Plan', description: 'Explores and plans, and changes nothing' },
  auto: { name: 'Auto', description: 'Runs what Claude Code judges safe, and blocks the rest' },
  dontAsk: { name: "Don't Ask", description: 'Refuses whatever is not allowed already' },
  bypassPermissions: { name: 'Bypass Permissions', description: 'Runs everything without asking' },
};

export interface OfferedCommand extends SlashCommand {
  argumentHint: string;
}

export function isMode(value: unknown): value is Mode {
  return MODES.some((mode) => mode === value);
}

const STRICTEST_FIRST: Mode[] = ['plan', 'dontAsk', 'default', 'acceptEdits', 'auto', 'bypassPermissions'];

export function isStricter(mode: Mode, than: Mode): boolean {
  return STRICTEST_FIRST.indexOf(mode) < STRICTEST_FIRST.indexOf(than);
}

/** The modes that a picker offers. Don't Ask is there only for a session that is in it. */
export function offeredModes(current: Mode): Mode[] {
  return MODES.filter((mode) => mode !== 'dontAsk' || current === mode);
}

/** How a viewer can answer a question: on a card, in Claude's own picker, or only with a message. */
export type View = 'cards' | 'terminal' | 'chat';

/** `card` keeps questions as cards although a `chat` viewer is connected; `text` makes this viewer a `chat` one. */
export type QuestionPolicy = 'auto' | 'card' | 'text';

/** What the user may pick for one session. `model` and `effort` are unset while Claude's own default holds. */
export interface Choices {
  mode?: Mode;
  model?: string;
  effort?: string;
  fast?: boolean;
}

export interface UsageLimit {
  usedPercent: number;
  /** Seconds since the epoch. */
  resetsAt?: number;
}

export interface Usage {
  contextUsed: number;
  contextSize: number;
  fiveHour?: UsageLimit;
  weekly?: UsageLimit;
}

/** Work that goes on beside the conversation, and can be stopped by itself. */
export interface BackgroundTask {
  id: string;
  kind: 'command' | 'subagent';
  /** One short line for a person. */
  title: string;
  /** The call that started it, or last resumed it, where that is known. */
  callId?: string;
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  description: string;
}

export interface SessionStatus extends Choices {
  id: string;
  /** Where Claude works, which is a worktree once it has entered one. */
  cwd: string;
  branch?: string;
  /** The name that the user gave, which is then the title too. */
  name?: string;
  title: string;
  state: 'idle' | 'working' | 'waiting';
  mode: Mode;
  usage?: Usage;
  spent?: Spent;
  /** The model or effort that was picked in this turn, and holds only from the next. */
  deferred?: ('model' | 'effort')[];
  /** What Claude's spinner says while it works. */
  doing?: string;
  /** Set while the spinner says that the model is thinking. */
  thinking?: true;
  /** Oldest first. Unset while there is none. */
  background?: BackgroundTask[];
  /** A line for each thing that will start Claude again, such as a schedule. Unset while there is none. */
  scheduled?: string[];
}

/** What would be lost if the session ended while it is idle. */
export function pendingWork({ background = [], scheduled = [] }: SessionStatus): string[] {
  return [...background.map(({ title }) => title), ...scheduled];
}

export type McpServer =
  | { type: 'stdio'; command: string; args: string[]; env: Record<string, string> }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> };

/** The flags of each command that starts a session. */
export interface SessionOptions {
  keepAlive: boolean;
  trust: boolean;
  questions: QuestionPolicy;
  notify?: string;
  claudePath?: string;
  claudeArgs: string[];
  /** The arguments are an editor's or a server's for all of its sessions, and so lift no limit that a stored one has. */
  hasStandingArgs?: boolean;
}

export interface TerminalSize {
  cols: number;
  rows: number;
}

/** All that a host needs to run a session. If a stored conversation has this id, the session goes on with it. */
export interface SessionSpec extends SessionOptions, Choices {
  id: string;
  cwd: string;
  /** `now` and `soon` warm Claude up in the background. Any session starts it for a prompt or a terminal. */
  start: 'now' | 'soon' | 'on-demand';
  name?: string;
  /** The name of a worktree for Claude to make, and to work in. */
  worktree?: string;
  /** The worktree begins at the commit that `cwd` is on, whatever Claude Code's settings say. */
  isWorktreeFromHead?: boolean;
  mcpServers?: Record<string, McpServer>;
  additionalDirectories?: string[];
  /** Folders that the user has let Claude into while the session ran, as with `/add-dir`. */
  grantedFolders?: string[];
  systemPrompt?: { text: string; replace: boolean };
  allowedTools?: string[];
  disallowedTools?: string[];
  /** Added to the environment that Claude inherits. */
  env?: Record<string, string>;
}

/** An id becomes part of file names, so nothing else passes. */
export function isSessionId(value: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(value);
}

/** The prefix by which a message names a session. */
export function shortSessionId(id: string): string {
  return id.slice(0, 8);
}

/** The running Claude's own list, which has no hints, or the catalog's while there is none. */
export function offeredCommands(live: SlashCommand[] | undefined, catalog: OfferedCommand[]): OfferedCommand[] {
  const hints = new Map(catalog.map(({ name, argumentHint }) => [name, argumentHint]));
  return live?.map((command) => ({ ...command, argumentHint: hints.get(command.name) ?? '' })) ?? catalog;
}
