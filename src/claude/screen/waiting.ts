import { type Frame, SCREEN_READER_BANNER } from './frame.ts';
import type { Observation } from './observation.ts';
import { type Dialog, KEY_HINT } from './read-dialog.ts';

/** Claude Code puts these up by itself. Accepting one changes the user's settings or installs something. */
const OFFERS =
  /^(permission required: )?(make auto mode your default|try the new fullscreen renderer|(lsp )?plugin recommendation)/i;
/** For where a small terminal has cut the title off. */
const OFFERED_CHOICE = /^yes, set auto mode as my/i;
/** Enough for a dialog, or for the input box and what stands around it. */
const UNNAMED_LINES = 20;

/**
 * What Claude's status says that it waits for. `input` is a question picker or an MCP server's form, and `other`
 * mostly a permission. `undefined` if it does not wait, or keeps no status.
 */
export function declaredWait({ status }: Observation): 'dialog' | 'input' | 'other' | undefined {
  if (status?.status !== 'waiting') return undefined;
  if (status.waitingFor === 'dialog open') return 'dialog';
  return status.waitingFor === 'input needed' ? 'input' : 'other';
}

/** Whether Esc has something to close, be it readable or not. */
export function isDismissable(observation: Observation): boolean {
  return !!observation.dialog || (!observation.box && !!declaredWait(observation));
}

/** Stands in for the dialog of a wait that shows none. It has the end of the screen, and nothing to choose. */
export function unnamedDialog({ lines, isFlat }: Frame): Dialog | undefined {
  const shown = lines.filter(Boolean);
  // In screen reader mode Claude draws only its banner for the first three seconds, so that this can be read out.
  if (isFlat && shown.length === 1 && shown[0]?.includes(SCREEN_READER_BANNER)) return undefined;
  return {
    title: 'Claude Code waits for something',
    text: shown.slice(-UNNAMED_LINES).join('\n'),
    items: [],
    highlighted: -1,
    more: { above: false, below: false },
    actions: [],
    confirmKeys: '',
    isPanel: false,
    looksUnfinished: true,
    isCut: false,
    awaitsModel: false,
    isDistinct: false,
  };
}

/** Whether a dialog is an offer that is no part of what the user asked for. Esc declines it. */
export function isOffer({ title, items }: Dialog): boolean {
  return OFFERS.test(title) || OFFERED_CHOICE.test(items[0] ?? '');
}

/** Whether it only tells of a step of the start, such as `Setting up worktree…`, and asks nothing. */
export function isProgress({ text, items, actions }: Dialog): boolean {
  return items.length + actions.length === 0 && /…[^\n]{0,12}$/.test(text) && !KEY_HINT.test(text);
}

/** Whether Claude will go on by itself when a usage limit resets. Esc calls that off. */
export function showsAutomaticContinue({ lines, cursor }: Frame): boolean {
  return /continuing automatically/i.test(lines.slice(cursor.y + 1).join(' '));
}

/** Whether the spinner's words say that the model is thinking, and not merely slow. */
export function saysThinking(spinner: string | undefined): boolean {
  return /\(.*thinking.*\)$/.test(spinner ?? '');
}
