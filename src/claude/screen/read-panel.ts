import { withoutKeyHints } from './read-dialog.ts';
import type { ClaudeTerminal } from './terminal.ts';

/** Each is tried until the panel fits. The last holds the longest answer that a model can give. */
const HEIGHTS = [300, 2000, 20_000];
const WIDTH = 120;
/** Claude draws a new size in a tenth of this. */
const REDRAW_MS = 3000;

/** All the text of the open panel, for which the terminal grows if it has to. Call it with the keyboard borrowed. */
export async function readPanel(terminal: ClaudeTerminal): Promise<string | undefined> {
  let panel = terminal.look().dialog;
  for (const rows of HEIGHTS) {
    if (!panel?.isCut) break;
    const before = panel;
    panel = await terminal.enlarged({ cols: WIDTH, rows }, async () => {
      await terminal.until(({ dialog }) => dialog && !dialog.isCut, { timeoutMs: REDRAW_MS });
      const now = terminal.look().dialog;
      return now && now.text.length > before.text.length ? now : { ...before, isCut: false };
    });
  }
  return panel && withoutKeyHints(panel.text);
}
