// What a person can leave open or selected in Claude's interface, and the way back that interrupts nothing.

import type { Frame } from '../screen/frame.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { REPEAT_KEY_MS } from '../timing.ts';
import { KEYS } from './keys.ts';

/** More than the rows of any list. */
const MAX_PRESSES = 40;
/** The transcript, and a selection in the footer. */
const OPEN_VIEW = /Showing detailed transcript|enter to view|↑\/↓ to select/i;
const MAIN_ROW = /^(❯| ) ([●◯]) main\b/;
const AGENT_PLACEHOLDER = /^Message @\S+…$/;

/** Gives the keyboard back to the input box. Esc on that box would interrupt, so it is pressed only on a known view. */
export async function closeViews(terminal: ClaudeTerminal): Promise<void> {
  const isOpen = (): boolean => {
    const { box, status } = terminal.look();
    return !box?.isRead && status?.status !== 'waiting' && OPEN_VIEW.test(footerOf(terminal.screen.frame()).join(' '));
  };
  for (let presses = 0; presses < 2 && isOpen(); presses++) {
    terminal.press(KEYS.escape);
    await terminal.until(() => !isOpen(), { timeoutMs: REPEAT_KEY_MS });
  }
}

/** What is typed goes to the subagent whose conversation is in view. Ask it of an empty box. */
export function isAgentInView(terminal: ClaudeTerminal): boolean {
  return (
    mainRow(terminal.screen.frame())?.isInView === false || AGENT_PLACEHOLDER.test(terminal.look().box?.text ?? '')
  );
}

/** Picks the main conversation in the list under the box, which must be empty. Esc would stop the agent. */
export async function viewMainConversation(terminal: ClaudeTerminal): Promise<void> {
  const place = (): string => {
    const frame = terminal.screen.frame();
    return JSON.stringify([frame.cursor.y, mainRow(frame)]);
  };
  for (let presses = 0; presses < MAX_PRESSES; presses++) {
    const [before, row] = [place(), mainRow(terminal.screen.frame())];
    if (!row || row.isInView || terminal.look().status?.status === 'waiting') break;
    terminal.press(row.isHighlighted ? KEYS.enter : row.isAboveHighlight ? KEYS.up : KEYS.down);
    await terminal.until(() => place() !== before, { timeoutMs: REPEAT_KEY_MS });
  }
  await closeViews(terminal);
}

function mainRow(frame: Frame): { isHighlighted: boolean; isInView: boolean; isAboveHighlight: boolean } | undefined {
  const footer = footerOf(frame);
  const at = footer.findIndex((line) => MAIN_ROW.test(line));
  const [row, highlight, mark] = MAIN_ROW.exec(footer[at] ?? '') ?? [];
  const isAboveHighlight = footer.slice(at + 1).some((line) => line.startsWith('❯'));
  return row ? { isHighlighted: highlight === '❯', isInView: mark === '●', isAboveHighlight } : undefined;
}

function footerOf({ lines }: Frame): string[] {
  return lines.slice(lines.findLastIndex((line) => line.startsWith('──')) + 1);
}
