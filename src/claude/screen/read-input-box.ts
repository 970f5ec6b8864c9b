import type { Mode } from '../../model/session.ts';
import type { Frame } from './frame.ts';
import { readFlatSpinner, readSpinner, type Spinner } from './read-spinner.ts';

/** A rule may carry a history position, a count of hidden lines, or the session's name, which can take all but its end. */
const RULE = /^(──| \S).*─$/;
const SCROLLED_RULE = /^─+ ↑ \d/;
const PROMPT_SIGN = /^[❯!>]( |$)/;
/** Where the text begins, after `❯ `. */
const TEXT_COLUMN = 2;
const INDENTED = /^( {2}|$)/;
const PLACEHOLDER = /^(Press (up|Enter) to |Message @|Try ")/;

const FLAT_PROMPT_SIGN = /^\$( +|$)/;
/** In screen reader mode the footer is above the text, with at most a few hints and the session's name between. */
const FLAT_FOOTER_REACH = 8;
/** A screen reader's announcement, such as `[plan mode on]`. The cursor rests on it for a moment, under the text. */
const ANNOUNCEMENT = /^\[.*\]$/;

/** In vim mode the editor's state comes first. */
export const MODE_LINE = /^\s*(-- [A-Z ]+ --\s+)?[⏸⏵]/;
const FLAT_MODE_LINE = /^(-- [A-Z ]+ --\s+)?(\w+ \w+|don.t ask) on($| \(|\s+·)/;
const SHELL_LINE = /^\s*(-- [A-Z ]+ --\s+)?! for shell mode/;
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
  /** False for a box that is only presumed, of which nothing else is known. */
  isRead: boolean;
  /** What is visible of it, which includes a placeholder. */
  text: string;
  isEmpty: boolean;
  /** What is submitted now would run in the shell. */
  isShell: boolean;
  /** In vim mode's INSERT state, where Esc only leaves that. */
  isInserting: boolean;
  mode: Mode | undefined;
  /** Whether its upper rule has the mark of fast mode. Unset where that rule is not seen. */
  isFast?: boolean;
  /** Whether its upper rule says that the text is an earlier prompt, from the history. Unset where it is not seen. */
  isRecalled?: boolean;
  /** The footer offers to interrupt, or the spinner turns. */
  looksBusy: boolean;
  /** Claude holds a prompt from which it removed invisible characters. */
  asksForReview: boolean;
  /** A person has put a draft aside. */
  hasStash: boolean;
  /** What the spinner above it says of the work. */
  spinner: string | undefined;
  /** Claude's words while it waits to ask the API again. */
  retry: string | undefined;
}

/** Stands for a box that cannot be seen, while Claude's status says that nothing else has the keyboard. */
export const PRESUMED_BOX: InputBox = {
  isRead: false,
  text: '',
  isEmpty: false,
  isShell: false,
  isInserting: false,
  mode: undefined,
  looksBusy: false,
  asksForReview: false,
  hasStash: false,
  spinner: undefined,
  retry: undefined,
};

/** The input box, if the cursor is in it. Text can imitate the box, but cannot move the cursor. */
export function readInputBox(frame: Frame): InputBox | undefined {
  return frame.isFlat ? readFlatBox(frame) : readRuledBox(frame);
}

/** A draft with the cursor at its start looks like an empty box, and only its words tell it from a placeholder. */
export function mayHoldDraft({ text, isEmpty }: InputBox): boolean {
  return text.trim() !== '' && !(isEmpty && PLACEHOLDER.test(text));
}

/** Whether the title shows Claude at work, or `undefined` where titles are switched off or of an unknown form. */
export function titleLooksBusy(title: string): boolean | undefined {
  if (title.startsWith('✳')) return false;
  return /^[◐◑◒◓\u2800-\u28ff]/.test(title) ? true : undefined;
}

/** A tall text scrolls inside the box, or pushes its upper rule off the screen. A short terminal cuts the lower one. */
function readRuledBox({ lines, cursor }: Frame): InputBox | undefined {
  const top = lines.findLastIndex((line, y) => y < cursor.y && RULE.test(line));
  const lowerRule = lines.findIndex((line, y) => y > cursor.y && RULE.test(line));
  const bottom = lowerRule < 0 ? lines.length : lowerRule;
  const inside = lines.slice(top + 1, bottom);
  const [first = '', ...rest] = inside;
  const footer = lines.slice(bottom + 1);
  const modeLine = footer.findLast((line) => MODE_LINE.test(line) || SHELL_LINE.test(line)) ?? '';
  const hasSign = PROMPT_SIGN.test(first);
  if (!(hasSign || INDENTED.test(first)) || !rest.every((line) => INDENTED.test(line))) return undefined;
  if (top < 0 ? !modeLine : !hasSign && !SCROLLED_RULE.test(lines[top] ?? '')) return undefined;

  const above = lines.slice(0, Math.max(top, 0)).filter(Boolean);
  return {
    ...readSurroundings(modeLine, [...above.slice(-1), ...footer], readSpinner(above)),
    text: inside.map((line) => line.slice(TEXT_COLUMN)).join('\n'),
    isFast: hasSign ? lines[top]?.includes('↯') : undefined,
    isRecalled: hasSign ? /History \d/.test(lines[top] ?? '') : undefined,
    // A placeholder or a suggestion stands after the cursor, and typed text before it.
    isEmpty: hasSign && rest.length === 0 && cursor.x <= TEXT_COLUMN,
    isShell: hasSign ? first.startsWith('!') : SHELL_LINE.test(modeLine),
  };
}

/** In screen reader mode the text comes last, after a `$`. In shell mode it has no sign at all. */
function readFlatBox({ lines, cursor }: Frame): InputBox | undefined {
  const last = lines.findLastIndex(Boolean);
  const announcement = cursor.y === last && ANNOUNCEMENT.test(lines[last] ?? '') ? lines[last] : undefined;
  const upToCursor = lines.slice(0, cursor.y + 1);
  const footer = upToCursor.findLastIndex((line) => FLAT_MODE_LINE.test(line) || SHELL_LINE.test(line));
  const isShell = SHELL_LINE.test(lines[footer] ?? '') && !upToCursor.some((line) => FLAT_PROMPT_SIGN.test(line));
  const sign = upToCursor.findIndex((line, y) => y > footer && FLAT_PROMPT_SIGN.test(line));
  const hasFooter = footer >= 0 && (isShell || (sign >= 0 && sign - footer <= FLAT_FOOTER_REACH));
  // A list of suggestions takes the footer's place.
  if (!hasFooter && !(cursor.y === last && FLAT_PROMPT_SIGN.test(lines[last] ?? ''))) return undefined;

  const top = !hasFooter ? last : isShell ? footer + 1 : sign;
  const text = lines
    .slice(top, announcement ? last : last + 1)
    .join('\n')
    .replace(FLAT_PROMPT_SIGN, '');
  const above = hasFooter ? lines.slice(0, footer).filter(Boolean) : [];
  const modeLine = hasFooter ? (lines[footer] ?? '') : '';
  const surroundings = readSurroundings(modeLine, lines.slice(footer + 1, top), readFlatSpinner(above));
  return {
    ...surroundings,
    mode: modeIn(announcement ?? '') ?? surroundings.mode,
    text,
    isEmpty: !isShell && text === '',
    isShell,
  };
}

function readSurroundings(
  modeLine: string,
  hints: string[],
  { words, retry, isTurning }: Spinner,
): Omit<InputBox, 'text' | 'isEmpty' | 'isShell'> {
  return {
    isRead: true,
    isInserting: modeLine.includes('-- INSERT --'),
    mode: modeIn(modeLine),
    looksBusy: /esc to interrupt/i.test(modeLine) || isTurning,
    asksForReview: hints.some((line) => /review (your prompt|and press)/i.test(line)),
    hasStash: hints.some((line) => /\bstashed\b/.test(line)),
    spinner: words,
    retry,
  };
}

function modeIn(line: string): Mode | undefined {
  return FOOTER_MODES.find(([pattern]) => pattern.test(line))?.[1];
}
