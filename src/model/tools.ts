export type ToolKind = 'read' | 'edit' | 'search' | 'execute' | 'think' | 'fetch' | 'switch_mode' | 'other';

/** `pending` has not begun or waits for a card. A call that was refused or cancelled has `failed`. */
export type ToolStatus = 'pending' | 'running' | 'completed' | 'failed';

export type ToolContent =
  | { type: 'markdown'; text: string }
  /** Shown verbatim, in a fixed-width block. */
  | { type: 'code'; text: string; language?: string }
  /** `oldText` is null for a new file. `start` is the line of the file at which each text begins, if that is known. */
  | { type: 'diff'; path: string; oldText: string | null; newText: string; start?: { old: number; new: number } }
  | { type: 'image'; mimeType: string; data: string };

export interface ToolLocation {
  path: string;
  /** Counts from 1. */
  line?: number;
}

/** All that is known of one call, as neutral facts that each viewer draws in its own way. */
export interface ToolCall {
  /** Claude's `tool_use` id. */
  id: string;
  name: string;
  kind: ToolKind;
  /** One short line for a person. */
  title: string;
  status: ToolStatus;
  input: Record<string, unknown>;
  locations: ToolLocation[];
  /** What the call does, in full: the command, the diff, the plan. */
  details: ToolContent[];
  /** What came of it. Empty until it ends. */
  result: ToolContent[];
  /** Set for a shell command, so that a viewer can draw a terminal instead of `details` and `result`. */
  shell?: { command: string; output?: string; exitCode?: number };
  /** Set for a call that asks the user. `answer` is all that they answered, on one line. */
  question?: { answer?: string };
  /** Set where a person refused or stopped it in Claude Code, with what they said there. */
  rejection?: { message?: string };
  /** Set for a command that goes on in the background, where it can outlast its turn. */
  isBackground?: true;
  /** The call that started the subagent which made this one. */
  parentId?: string;
}

export interface Task {
  title: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export function hasEnded({ status }: ToolCall): boolean {
  return status === 'completed' || status === 'failed';
}

/** Whether these words of a subagent's are in its call's result, as its report is. */
export function isInResult({ result }: ToolCall, words: string): boolean {
  return result.some((part) => 'text' in part && part.text.includes(words.trim()));
}
