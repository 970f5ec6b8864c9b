import { PANEL_LOADING_MS, REDRAW_MS } from '../timing.ts';
import { type Dialog, scrolls, withoutKeyHints } from './read-dialog.ts';
import type { ClaudeTerminal } from './terminal.ts';

/** Each is tried until the panel fits. The last holds the longest answer that a model can give. */
const HEIGHTS = [300, 2000, 20_000];
const WIDTH = 120;
const CUT_OFF = '\n[Claude Code did not show the rest.]';

/** All the text of the open panel, for which the terminal grows if it has to. Call it with the keyboard borrowed. */
export async function readPanel(terminal: ClaudeTerminal): Promise<string | undefined> {
  const { dialog } = terminal.look();
  const panel = dialog && (await grow(terminal, dialog, HEIGHTS));
  return panel && withoutKeyHints(panel.text) + (scrolls(panel.text) ? CUT_OFF : '');
}

/** The terminal never shrinks on the way: Claude would draw the small panel over the top of the large one. */
async function grow(terminal: ClaudeTerminal, panel: Dialog, [rows, ...taller]: number[]): Promise<Dialog> {
  if (!panel.isCut || !rows) return panel;
  return terminal.enlarged({ cols: WIDTH, rows }, async () => {
    const grown = await terminal.until(({ dialog }) => dialog && showsMore(dialog, panel) && dialog, {
      // Any other may only look cut, and then nothing will change.
      timeoutMs: scrolls(panel.text) ? PANEL_LOADING_MS : REDRAW_MS,
    });
    return grown ? grow(terminal, grown, taller) : panel;
  });
}

/** Its key hints are drawn last. */
function showsMore({ text, isCut }: Dialog, before: Dialog): boolean {
  return withoutKeyHints(text) !== text && (!isCut || text.length > before.text.length);
}
