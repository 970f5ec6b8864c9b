import type { Choices } from '../model/session.ts';
import { chooseItem, dismissAll, highlightItem, pressToClose, step } from './dialog-driver.ts';
import type { Dialog } from './dialog-reader.ts';
import type { Claude } from './instance.ts';
import { KEYS } from './keys.ts';
import type { ClaudeTerminal } from './terminal.ts';

/** It opens in a tenth of this. A picker that does not is given up for a restart. */
const PICKER_TIMEOUT_MS = 5000;
/** Ends the search where the levels go round. */
const MAX_EFFORT_LEVELS = 6;

/**
 * Switches the model or effort through `/model`'s picker, the one way that neither writes the user's settings nor ends
 * background commands. False if the picker does not offer it.
 */
export async function pickModel({ terminal, keyboard, input }: Claude, wanted: Choices): Promise<boolean> {
  if (!(await input.sendCommand('/model', AbortSignal.timeout(PICKER_TIMEOUT_MS)))) return false;
  return keyboard.borrow(async () => {
    try {
      return await work(terminal, wanted);
    } finally {
      await dismissAll(terminal);
    }
  });
}

async function work(terminal: ClaudeTerminal, { model, effort }: Choices): Promise<boolean> {
  const wait = { timeoutMs: PICKER_TIMEOUT_MS };
  const picker = await terminal.until(({ dialog }) => dialog?.confirmKeys === 's' && dialog, wait);
  if (!picker) return false;
  const index = model === undefined ? picker.highlighted : picker.items.findIndex((item) => aliasOf(item) === model);
  if (index < 0 || !(await highlightItem(terminal, picker, index))) return false;
  if (effort !== undefined && !(await setEffort(terminal, effort))) return false;
  if (!(await pressToClose(terminal, picker, 's', ({ highlighted }) => highlighted === index))) return false;

  // In mid-conversation Claude warns that the prompt cache will be lost.
  const isWarning = (dialog?: Dialog): boolean =>
    /^yes\b/i.test(dialog?.items[0] ?? '') && /^(switch|change) /i.test(dialog?.title ?? '');
  const next = await terminal.until((sight) => (sight.box || isWarning(sight.dialog)) && sight, wait);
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
      const dialog = await terminal.until((sight) => sight.dialog, { timeoutMs: PICKER_TIMEOUT_MS });
      const [line = '', level = '', isDefault] = /(\w+) effort( \(default\))? ←\/→/.exec(dialog?.text ?? '') ?? [];
      if (effort === 'default' ? isDefault : level.toLowerCase() === effort) return true;
      if (!dialog || line === last) break;
      last = line;
      await step(terminal, dialog, keys);
    }
  }
  return false;
}
