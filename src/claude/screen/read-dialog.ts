import { oneLine } from '../../lib/text.ts';
import type { Frame } from './frame.ts';
import { MODE_LINE } from './read-input-box.ts';

const TOP_RULE = /^[─▔]{20}/;
const DECORATION = /^[─▔╌\s]*$/;
const NUMBERED = /^\s*(?:[❯↑↓]\s+)?\d+\.\s+(\S.*)/;
const HIGHLIGHT = /^(\s*)❯ /;
const CHECK_BOX = /^\[([ ✔✓x])\] /;
const MORE = /^\s*[↑↓] \d+ more/;
export const KEY_HINT = /\b(?:enter|esc) to \w/i;
const LOADING = /\bloading\b.*…/i;
/** All of a permission's dialog up to the end of its question. */
const PERMISSION_SUBJECT = /^[\s\S]*^\s*Do you want to [^?]*\?/m;
const SESSION_ONLY_HINT = /\bs (?:to use|for) this session only/i;
/** Known by its title too, since a short terminal cuts its footer off. */
const MODEL_PICKER = 'Select model';
/** The model picker's note on Enter, which Tandem never presses there. */
const SAVES_DEFAULT = /Your\s+pick\s+(?:is|becomes)\s+the\s+default\s+for\s+new\s+sessions\./;
const SAVES_NOTHING = 'Your pick holds for this session only, and your default stays as it is.';
/** The state of each server is what `/mcp` is asked for, so its list counts as a panel. */
const MCP_SERVERS = /^(Manage )?MCP servers$/;
const HINT_KEYS = ['enter', 'shift+tab'];
/** A side question's panel begins with the question, and in the inline renderer has no rule above that. */
const SIDE_QUESTION = /^ {2}\/btw\b/;
/** `/help` has such a line too. */
const SIDE_QUESTION_HINTS = /^esc to close$|\bto fork\b/;
/** The panel of `/btw`, until the model has answered. */
const ANSWERING = /^\/btw\b[\s\S]*\n\W*Answering…\s+esc to \w+$/;

/** Whatever has the keyboard when the input box has not. */
export interface Dialog {
  title: string;
  /** The screen's own words, without the highlight. */
  text: string;
  /** The lines of its list, of which one is highlighted. */
  items: string[];
  /** In screen reader mode, the one whose key has been typed, or -1. */
  highlighted: number;
  /** In screen reader mode, what to type for each line of the list, and what has been. */
  itemKeys?: string[];
  typed?: string;
  /** Whether the list goes on past the screen. */
  more: { above: boolean; below: boolean };
  /** Whether some of its text is off the screen. */
  isCut: boolean;
  /** Its footer's choices, where it has no list. Keys go by their names, such as `shift+tab`. */
  actions: { label: string; keys: string }[];
  /** What takes the highlighted line. Where Enter would save a default, this is the key that does not. */
  confirmKeys: string;
  /** The dialog only shows something, or has tabs and switches that a card cannot work. */
  isPanel: boolean;
  /** The dialog is still loading, has only its heading so far, or has a list whose highlight comes only once it takes keys. */
  looksUnfinished: boolean;
  /** The dialog waits for the model, however long that takes, and not for a person. */
  awaitsModel: boolean;
  /** The dialog has a frame and names its keys, which text that merely has the cursor does not. */
  isDistinct: boolean;
}

/** Reads the screen as a dialog, which is right only where `readInputBox` finds no box. */
export function readDialog({ lines, cursor }: Frame): Dialog | undefined {
  const rule = lines.findLastIndex((line, y) => y <= cursor.y && TOP_RULE.test(line));
  const question = lines.findLastIndex((line, y) => y > rule && SIDE_QUESTION.test(line));
  const isSideQuestion = question > 0 && SIDE_QUESTION_HINTS.test(footerOf(lines));
  const top = isSideQuestion ? question - 1 : rule;
  const body = lines.slice(top + 1).map((line) => (DECORATION.test(line) ? '' : line));
  const text = dedent(body.map((line) => line.replace(HIGHLIGHT, '$1  ')));
  if (!text) return undefined;

  const hints = footerOf(body);
  // With switches or tabs, Enter does not mean the highlighted line. It does tick a check box.
  const hasBoxes = body.some((line) => CHECK_BOX.test(line.replace(/^[\s❯]*(\d+\. )?/, '')));
  const hasOwnControls = isSideQuestion || /to switch|to tabs/i.test(hints) || (/space to/i.test(hints) && !hasBoxes);
  const atCursor = cursor.y - top - 1;
  const row = HIGHLIGHT.test(body[atCursor] ?? '') ? atCursor : body.findLastIndex((line) => HIGHLIGHT.test(line));
  const rows = row < 0 || hasOwnControls ? [] : listRows(body, row);
  const described = describeDialog(text, hints, rows.length > 0);
  return {
    ...described,
    items: rows.map((y) => labelOf(body[y] ?? '')),
    highlighted: rows.indexOf(row),
    more: {
      above: body.some((line) => /^\s*↑ \d/.test(line)),
      below: body.some((line) => /^\s*↓ \d/.test(line)),
    },
    isCut: top < 0 || !hints || scrolls(text) || (described.isPanel && body.some((line) => MORE.test(line))),
    looksUnfinished: described.looksUnfinished || (row < 0 && /\benter to confirm/i.test(hints)),
    // Some texts leave the cursor under the input box, whose footer names keys too.
    isDistinct: described.isDistinct || (top >= 0 && hints !== '' && !body.some((line) => MODE_LINE.test(line))),
  };
}

/** What a dialog's words say of it, however it is drawn. */
export function describeDialog(
  text: string,
  hints: string,
  hasList: boolean,
): Omit<Dialog, 'items' | 'highlighted' | 'more' | 'isCut'> {
  const title = joinColumns(text.split('\n')[0] ?? '');
  const actions = hasList ? [] : readActions(hints);
  const picksModel = title === MODEL_PICKER || SESSION_ONLY_HINT.test(hints);
  return {
    title,
    text: picksModel ? text.replace(SAVES_DEFAULT, SAVES_NOTHING) : text,
    actions,
    confirmKeys: picksModel ? 's' : 'enter',
    isPanel: MCP_SERVERS.test(title) || (!hasList && (actions.length === 0 || /to switch|to adjust/i.test(hints))),
    looksUnfinished: (LOADING.test(text) && !title.startsWith('/btw')) || !text.includes('\n'),
    awaitsModel: ANSWERING.test(text),
    isDistinct: picksModel && hasList,
  };
}

/** A key that stays the same for one dialog wherever its highlight is, and whatever ticks in its text. */
export function dialogIdentity({ title, text, items, actions }: Dialog): string {
  // Two permissions in a row differ only in what they are about, which a new size wraps in another way.
  const subject = PERMISSION_SUBJECT.exec(text)?.[0].replace(/[\s│]/g, '');
  return JSON.stringify([subject ?? title, items, actions]);
}

/** A panel's text for someone who gets it after the panel has closed. */
export function withoutKeyHints(text: string): string {
  const lines = text.split('\n');
  return KEY_HINT.test(lines.at(-1) ?? '') ? lines.slice(0, -1).join('\n').trimEnd() : text;
}

/** Whether its key hints say that there is more to scroll to. */
export function scrolls(text: string): boolean {
  return footerOf(text.split('\n')).includes('to scroll');
}

/** The key hints, which a narrow terminal wraps. */
function footerOf(body: string[]): string {
  const last = body.findLastIndex((line) => KEY_HINT.test(line));
  let first = last;
  while (body[first - 1]?.includes('·')) first--;
  return last < 0 ? '' : oneLine(body.slice(first, last + 1).join(' '), Number.POSITIVE_INFINITY);
}

function listRows(body: string[], highlighted: number): number[] {
  const line = (y: number): string => body[y] ?? '';
  const column = line(highlighted).indexOf('❯') + 2;
  const isNumbered = NUMBERED.test(line(highlighted));
  const isMember = (y: number): boolean => y === highlighted || /^[\s↑↓]*/.exec(line(y))?.[0].length === column;
  const belongs = (y: number): boolean => line(y).slice(0, column).replace(/[❯↑↓]/, '').trim() === '';

  let [first, last] = [highlighted, highlighted];
  while (first > 0 && belongs(first - 1)) first--;
  while (last < body.length - 1 && belongs(last + 1)) last++;
  const span = Array.from({ length: last - first + 1 }, (_, index) => first + index).filter(
    (y) => line(y) && !MORE.test(line(y)) && !KEY_HINT.test(line(y)),
  );
  if (isNumbered) return span.filter((y) => NUMBERED.test(line(y)));
  // Where blank lines part the items, as in Rewind, an item's later lines describe it.
  const isSpaced = span.some((y, index) => index > 0 && y - 1 !== span[index - 1]);
  if (isSpaced && !span.includes(highlighted - 1)) return span.filter((y) => isMember(y) && !span.includes(y - 1));
  return span.filter((y) => isMember(y) || /^\s*✔/.test(line(y)) || line(y).startsWith(' '.repeat(column + 2)));
}

function labelOf(line: string): string {
  const label = NUMBERED.exec(line)?.[1] ?? line.replace(/^\s*[❯↑↓]?/, '');
  const boxed = label.trim().replace(CHECK_BOX, (_, tick: string) => (tick === ' ' ? '☐ ' : '☑ '));
  return joinColumns(boxed.replace('✔', ''));
}

function joinColumns(line: string): string {
  return line.trim().replace(/\s{2,}/g, ' · ');
}

function readActions(hints: string): Dialog['actions'] {
  return hints.split('·').flatMap((hint) => {
    const [, key = '', action = ''] = /^\s*(\S+) to (.+?)\s*$/.exec(hint) ?? [];
    const keys = HINT_KEYS.find((known) => known === key.toLowerCase());
    return keys ? [{ label: action.charAt(0).toUpperCase() + action.slice(1), keys }] : [];
  });
}

function dedent(lines: string[]): string {
  const indent = Math.min(...lines.filter(Boolean).map((line) => line.length - line.trimStart().length));
  const text = lines.map((line) => line.slice(indent)).join('\n');
  return text
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+/, '')
    .trimEnd();
}
