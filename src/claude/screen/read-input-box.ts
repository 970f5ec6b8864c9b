import type { Mode } from '../../model/session.ts';
import type { Frame } from './emulator.ts';

/** The box's upper rule may carry the session's name or a history position. */
const RULE = /^─{2,}.*─$/;
const SPINNER = /^[·✢✳✶✻✽*] \S/;
/** The spinner's line is followed by at most a tip, a task list or queued messages. */
const SPINNER_REACH = 20;
/** Where the text begins, after `❯ `. */
const TEXT_COLUMN = 2;

/** In vim mode the editor's state comes first. */
const MODE_LINE = /^\s*(-- [A-Z ]+ --\s+)?[⏸⏵]/;
const FOOTER_MODES: [RegExp, Mode][] = [
  [/accept edits on/, 'acceptEdits'],
  [/plan mode on/, 'plan'],
  [/auto mode on/, 'auto'],
  [/bypass permissions on/, 'bypassPermissions'],
  [/don.t ask on/, 'dontAsk'],
  [/manual mode on/, 'default'],
];

/** Claude's input box, while it has the keyboard. */
export interface InputBox {
  /** What is visible of it, which includes a placeholder. */
  text: string;
  isEmpty: boolean;
  /** What is submitted now would run in the shell. */
  isShell: boolean;
  mode: Mode | undefined;
  /** The footer offers to interrupt, or the spinner turns. */
  looksBusy: boolean;
  /** Claude holds a prompt from which it removed invisible characters. */
  asksForReview: boolean;
  /** Claude's words while it waits to ask the API again. */
  retry: string | undefined;
}

/** The input box, if the cursor is in it. Text can imitate the box, but cannot move the cursor. */
export function readInputBox({ lines, cursor }: Frame): InputBox | undefined {
  const top = lines.findLastIndex((line, y) => y < cursor.y && RULE.test(line));
  const bottom = lines.findIndex((line, y) => y > cursor.y && RULE.test(line));
  const inside = lines.slice(top + 1, bottom);
  const [first = '', ...rest] = inside;
  if (top < 0 || bottom < 0 || !/^[❯!>]( |$)/.test(first) || rest.some((line) => /^\S/.test(line))) return undefined;

  const footer = lines.slice(bottom + 1).join('\n');
  const above = lines.slice(0, top).filter(Boolean).slice(-SPINNER_REACH);
  const spinner = above.findLast((line) => SPINNER.test(line)) ?? '';
  const modeLine = lines.slice(bottom + 1).findLast((line) => MODE_LINE.test(line)) ?? '';
  return {
    text: inside.map((line) => line.slice(TEXT_COLUMN)).join('\n'),
    // A placeholder or a suggestion stands after the cursor, and typed text before it.
    isEmpty: rest.length === 0 && cursor.x <= TEXT_COLUMN,
    isShell: first.startsWith('!'),
    mode: FOOTER_MODES.find(([pattern]) => pattern.test(modeLine))?.[1],
    looksBusy: /esc to interrupt/i.test(modeLine) || /^[✢✳✶✻✽] \S+…/.test(spinner),
    asksForReview: /review (your prompt|and press)/i.test(`${above.at(-1)}\n${footer}`),
    retry: /retrying|will retry|continuing (automatically )?(at|in) /i.test(spinner) ? spinner.slice(2) : undefined,
  };
}

/** Whether the title shows Claude at work, or `undefined` where titles are switched off or of an unknown form. */
export function titleLooksBusy(title: string): boolean | undefined {
  if (title.startsWith('✳')) return false;
  return /^[◐◑◒◓\u2800-\u28ff]/.test(title) ? true : undefined;
}
