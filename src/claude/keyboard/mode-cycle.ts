import type { Mode } from '../../model/session.ts';
import type { Observation } from '../screen/observation.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { REDRAW_MS } from '../timing.ts';
import { closeViews } from './focus.ts';
import { keysFor } from './keys.ts';

/**
 * Steps through the modes until the footer names `target`. False if a dialog comes up, or if it is not in the cycle,
 * which then ends where it began. The key approves a permission dialog, so call this only where none can come up.
 */
export function cycleToMode(terminal: ClaudeTerminal, target: Mode): Promise<boolean> {
  return terminal.withRoom(() => cycle(terminal, target));
}

async function cycle(terminal: ClaudeTerminal, target: Mode): Promise<boolean> {
  await closeViews(terminal);
  await terminal.until(({ box, dialog }) => dialog ?? (box?.isRead && (box.mode || box.isShell)), {
    timeoutMs: REDRAW_MS,
  });
  const seen = new Set<Mode>();
  for (let mode = terminal.look().box?.mode; mode && !seen.has(mode); ) {
    if (mode === target) return true;
    seen.add(mode);
    terminal.press(keysFor('cycleMode', terminal.configFolder));
    const before: Mode = mode;
    const hasStepped = ({ box, dialog }: Observation): unknown => dialog ?? (box?.mode !== before && box?.mode);
    const isOver = await terminal.until(hasStepped, { timeoutMs: REDRAW_MS });
    mode = isOver ? terminal.look().box?.mode : undefined;
  }
  return false;
}

/** Whether Claude must be started in this mode. Bypass joins the cycle of a Claude that was. */
export function needsLaunchFlag(target: Mode, launchedIn: Mode | undefined): boolean {
  return target === 'dontAsk' || (target === 'bypassPermissions' && launchedIn !== target);
}
