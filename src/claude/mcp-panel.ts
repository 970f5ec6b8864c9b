import { dismissAll } from './dialog-driver.ts';
import type { Claude } from './instance.ts';
import type { Sight } from './sight.ts';
import type { ClaudeTerminal } from './terminal.ts';

/** Enough for a server that `npx` has to unpack first. Past it the prompt goes without that server's tools. */
const CONNECT_TIMEOUT_MS = 15_000;
/** It opens in a tenth of this. */
const PANEL_TIMEOUT_MS = 5000;
const NO_SERVERS = /^\W+No MCP servers/;

export interface MissingServer {
  name: string;
  /** `unconnected`: it has failed, is switched off, or needs a sign-in. `unloaded`: Claude has no servers at all. */
  state: 'starting' | 'unconnected' | 'unloaded';
}

/**
 * Waits until these MCP servers have connected or failed, and gives those that Claude is still without. Claude Code
 * takes a prompt before then, and only its `/mcp` panel tells how far they are.
 */
export async function awaitMcpServers(
  { input, keyboard, terminal }: Claude,
  names: string[],
  signal: AbortSignal,
): Promise<MissingServer[]> {
  if (!(await input.sendCommand('/mcp', signal))) return [];
  return keyboard.borrow(() => watchPanel(terminal, names, signal).finally(() => dismissAll(terminal)));
}

async function watchPanel(terminal: ClaudeTerminal, names: string[], signal: AbortSignal): Promise<MissingServer[]> {
  // Where a policy rules out every server, the command only says so. Unlike the panel, that leaves a record.
  const hasNone = (): boolean => terminal.screen.frame().lines.some((line) => NO_SERVERS.test(line));
  // Not cut short by a cancel: the panel would open all the same, and stay.
  await terminal.until((sight) => panelIn(sight) ?? hasNone(), { timeoutMs: PANEL_TIMEOUT_MS });
  if (!panelIn(terminal.look())) return hasNone() ? names.map((name) => ({ name, state: 'unloaded' })) : [];

  let missing: MissingServer[] = [];
  const isSettled = (sight: Sight): boolean => {
    const panel = panelIn(sight);
    if (panel) missing = missingServers(panel, names);
    return missing.every(({ state }) => state !== 'starting');
  };
  await terminal.until(isSettled, { signal, timeoutMs: CONNECT_TIMEOUT_MS });
  return missing;
}

/** The panel's text, once it is drawn down to its last line. */
function panelIn({ dialog }: Sight): string | undefined {
  return dialog && /MCP servers.*\besc to /is.test(dialog.text) ? dialog.text : undefined;
}

/** A row is a mark, a name and a remark. A server whose row is out of sight is not waited for. */
function missingServers(panel: string, names: string[]): MissingServer[] {
  return panel.split('\n').flatMap((line): MissingServer[] => {
    const [, mark = '', name = '', remark = ''] = /^[\s↑↓]*(\.{3}|[^\w\s]) (.+?)(?:\s{2,}(.*))?$/.exec(line) ?? [];
    if (!names.includes(name) || /[✔√]/.test(mark)) return [];
    return [{ name, state: /…|\.{3}/.test(mark) && !remark.startsWith('reconnecting') ? 'starting' : 'unconnected' }];
  });
}
