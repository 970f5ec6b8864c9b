import { REDRAW_MS } from '../timing.ts';
import { type Dialog, withoutKeyHints } from './read-dialog.ts';
import type { ClaudeTerminal } from './terminal.ts';

/** Each is tried until the panel fits. The last holds the longest answer that a model can give. */
const HEIGHTS = [300, 2000, 20_000];
const WIDTH = 120;

/** All the text of the open panel, for which the terminal grows if it has to. Call it with the keyboard borrowed. */
export async function readPanel(terminal: ClaudeTerminal): Promise<string | undefined> {
  let panel = terminal.look().dialog;
  for (const rows of HEIGHTS) {
    if (!panel?.isCut) break;
    const before = panel;
    panel = await terminal.enlarged({ cols: WIDTH, rows }, async () => {
      const grown = await terminal.until(({ dialog }) => dialog && showsMore(dialog, before) && dialog, {
        timeoutMs: REDRAW_MS,
      });
      return grown ?? { ...before, isCut: false };
    });
  }
  return panel && withoutKeyHints(panel.text);
}

/** Its key hints are drawn last. */
function showsMore({ text, isCut }: Dialog, before: Dialog): boolean {
  return withoutKeyHints(text) !== text && (!isCut || text.length > before.text.length);
}
