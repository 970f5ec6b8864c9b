import type { Observation } from '../screen/observation.ts';
import { type Dialog, dialogIdentity } from '../screen/read-dialog.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { isDismissable } from '../screen/waiting.ts';
import { HALF_DRAWN_MS, REPEAT_KEY_MS } from '../timing.ts';
import { encodeStroke, KEYS } from './keys.ts';

const MAX_PRESSES = 8;

// Each of these works in a closed loop: look, press, and look again. Call them with the keyboard borrowed.

/** Takes a line of the list. False, with nothing confirmed, if the screen is not `shown` or the line is not reached. */
export function chooseItem(terminal: ClaudeTerminal, shown: Dialog, index: number): Promise<boolean> {
  // In screen reader mode, a dialog that ignores an early Enter also clears the choice that was typed.
  return pressToClose(terminal, shown, shown.confirmKeys, () => highlightItem(terminal, shown, index));
}

export async function highlightItem(terminal: ClaudeTerminal, shown: Dialog, index: number): Promise<boolean> {
  for (let presses = 0; presses < shown.items.length + MAX_PRESSES; presses++) {
    const dialog = await onceSteady(terminal, shown);
    if (!dialog) return false;
    if (dialog.highlighted === index) return true;
    await step(terminal, dialog, keysTowards(index, dialog));
  }
  return false;
}

function keysTowards(index: number, { itemKeys, typed, highlighted }: Dialog): string {
  if (!itemKeys) return highlighted < index ? KEYS.down : KEYS.up;
  // One key at a time, since Claude takes several at once for a paste.
  const [wanted = '', sofar = ''] = [itemKeys[index], typed];
  return wanted.startsWith(sofar) ? wanted.charAt(sofar.length) : KEYS.backspace;
}

/** Moves the highlight a page past the end of what the list shows. */
export async function scrollList(terminal: ClaudeTerminal, shown: Dialog, towards: 'above' | 'below'): Promise<void> {
  if (!(await highlightItem(terminal, shown, towards === 'above' ? 0 : shown.items.length - 1))) return;
  for (let moves = 1; moves < Math.max(2, shown.items.length); moves++) {
    const { dialog } = terminal.look();
    if (dialog?.title !== shown.title || !dialog.more[towards]) return;
    await step(terminal, dialog, towards === 'above' ? KEYS.up : KEYS.down);
  }
}

/** Presses a key, named as a `Dialog` names it, that closes `shown`, each time after `prepare` has succeeded. True if it did. */
export async function pressToClose(
  terminal: ClaudeTerminal,
  shown: Dialog,
  key: string,
  prepare: () => Promise<unknown> = () => onceSteady(terminal, shown),
): Promise<boolean> {
  for (let presses = 0; presses < MAX_PRESSES; presses++) {
    if (!(await prepare())) return presses > 0 && !ifStill(shown, terminal.look());
    terminal.press(encodeStroke(key) ?? key);
    const isClosed = await terminal.until(
      (observation) => (observation.box ?? observation.dialog) && !ifStill(shown, observation),
      {
        timeoutMs: REPEAT_KEY_MS,
      },
    );
    if (isClosed || terminal.gone.aborted) return true;
  }
  return false;
}

/** Escapes from a panel and whatever lies under it. An Esc on the idle box would swallow the next key. */
export async function dismissAll(terminal: ClaudeTerminal): Promise<void> {
  for (let presses = 0; presses < MAX_PRESSES; presses++) {
    await terminal.until(({ box, dialog }) => box ?? dialog, { timeoutMs: HALF_DRAWN_MS });
    if (!isDismissable(terminal.look())) return;
    terminal.press(KEYS.escape);
    await terminal.until(({ box }) => box, { timeoutMs: REPEAT_KEY_MS });
  }
}

/** Presses a key and waits for the dialog to show it. */
export async function step(terminal: ClaudeTerminal, before: Dialog, keys: string): Promise<void> {
  terminal.press(keys);
  await terminal.until(
    ({ box, dialog }) =>
      box ??
      (dialog &&
        (dialog.highlighted !== before.highlighted || dialog.typed !== before.typed || dialog.text !== before.text)),
    {
      timeoutMs: REPEAT_KEY_MS,
    },
  );
}

function onceSteady(terminal: ClaudeTerminal, shown: Dialog): Promise<Dialog | undefined> {
  return terminal.until((observation) => ifStill(shown, observation), { timeoutMs: HALF_DRAWN_MS });
}

function ifStill(shown: Dialog, { dialog }: Observation): Dialog | undefined {
  return dialog && dialogIdentity(dialog) === dialogIdentity(shown) ? dialog : undefined;
}

/** The line of a dialog's list that a person takes with these keys, if they take one. */
export function itemTakenBy(keys: string, { items, highlighted }: Dialog): string | undefined {
  return /^[1-9]$/.test(keys) ? items[Number(keys) - 1] : keys.endsWith(KEYS.enter) ? items[highlighted] : undefined;
}
