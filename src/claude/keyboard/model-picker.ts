import type { Choices } from '../../model/session.ts';
import type { Dialog } from '../screen/read-dialog.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { HALF_DRAWN_MS, PICKER_OPENS_MS } from '../timing.ts';
import type { Keyboard } from './keyboard.ts';
import { boundKeys, KEYS } from './keys.ts';
import { chooseItem, dismissAll, highlightItem, step } from './work-dialog.ts';

const WAIT = { timeoutMs: PICKER_OPENS_MS };
/** Its footer is drawn last, unless the terminal is too short to show it. */
const FOOTER_WAIT = { timeoutMs: HALF_DRAWN_MS };
/** Ends the search where the levels go round. */
const MAX_EFFORT_LEVELS = 6;

/**
 * Switches the model or effort through the picker, the one way that neither writes the user's settings nor ends
 * background commands. False if it does not offer them. Its key opens it: `/model` may be a command of the project's.
 */
export function pickModel(
  { terminal, keyboard }: { terminal: ClaudeTerminal; keyboard: Keyboard },
  wanted: Choices,
): Promise<boolean> {
  const pick = async (): Promise<boolean> => {
    const keys = boundKeys('modelPicker', terminal.configFolder);
    if (!keys || !(await terminal.until(({ box }) => box, WAIT))) return false;
    terminal.press(keys);
    const picker = await onceDrawn(terminal);
    return !!picker && work(terminal, picker, wanted).finally(() => dismissAll(terminal));
  };
  return keyboard.borrow(() => terminal.withRoom(pick));
}

async function onceDrawn(terminal: ClaudeTerminal): Promise<Dialog | undefined> {
  const picker = (): Promise<Dialog | undefined> =>
    terminal.until(({ dialog }) => dialog?.confirmKeys === 's' && dialog, WAIT);
  if (!(await picker())) return undefined;
  await terminal.until(({ dialog }) => /esc to cancel/i.test(dialog?.text ?? ''), FOOTER_WAIT);
  return picker();
}

async function work(terminal: ClaudeTerminal, picker: Dialog, { model, effort }: Choices): Promise<boolean> {
  const index = model === undefined ? picker.highlighted : picker.items.findIndex((item) => aliasOf(item) === model);
  if (model !== undefined && (index < 0 || !(await highlightItem(terminal, picker, index)))) return false;
  if (effort !== undefined && !(await setEffort(terminal, effort))) return false;
  if (!(await chooseItem(terminal, picker, index))) return false;

  // In mid-conversation Claude may warn that the prompt cache will be lost.
  const isWarning = (dialog?: Dialog): boolean =>
    /^yes\b/i.test(dialog?.items[0] ?? '') && /^(switch|change) /i.test(dialog?.title ?? '');
  const next = await terminal.until(
    (observation) => (observation.box?.isRead || isWarning(observation.dialog)) && observation,
    WAIT,
  );
  return !!next && (!next.dialog || chooseItem(terminal, next.dialog, 0));
}

/** `Opus (1M context) · …` is `opus[1m]`. */
function aliasOf(item: string): string {
  const [name = ''] = item.toLowerCase().split(' · ');
  return name.replace(' (recommended)', '').replace(' (1m context)', '[1m]');
}

async function setEffort(terminal: ClaudeTerminal, effort: string): Promise<boolean> {
  for (const keys of [KEYS.left, KEYS.right]) {
    for (let presses = 0, last = ''; presses < MAX_EFFORT_LEVELS; presses++) {
      const dialog = await terminal.until((observation) => observation.dialog, WAIT);
      const [line = '', level = '', isDefault] = /(\w+) effort( \(default\))? ←\/→/.exec(dialog?.text ?? '') ?? [];
      if (effort === 'default' ? isDefault : level.toLowerCase() === effort) return true;
      if (!dialog || line === last) break;
      last = line;
      await step(terminal, dialog, keys);
    }
  }
  return false;
}
