import type { ClaudeTerminal } from '../screen/terminal.ts';
import { HALF_DRAWN_MS } from '../timing.ts';
import { boundKeys, KEYS } from './keys.ts';

/**
 * Tells a busy Claude to stop, with whichever keys the user's bindings leave for that. Calls must be a second apart: a
 * second Ctrl+C sooner than that exits Claude, and a second Esc opens Rewind.
 */
export async function interrupt(terminal: ClaudeTerminal): Promise<void> {
  const [anything, turn, agents] = (['interrupt', 'cancel', 'stopAgents'] as const).map((action) =>
    boundKeys(action, terminal.configFolder),
  );
  if (anything) return terminal.press(anything);
  const wait = { timeoutMs: HALF_DRAWN_MS };
  if (turn === KEYS.escape && terminal.look().box?.isInserting) {
    terminal.press(turn);
    await terminal.until(({ box }) => !box?.isInserting, wait);
  }
  if (turn && terminal.look().activity === 'busy') terminal.press(turn);
  // A background subagent ignores that key. Its own asks to be pressed twice.
  for (let presses = 0; agents && presses < 2; presses++) {
    if (await terminal.until(({ activity }) => activity !== 'busy', wait)) return;
    terminal.press(agents);
  }
}
