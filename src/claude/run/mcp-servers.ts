import { quoted } from '../../lib/text.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import { type McpServerState, mcpServerState } from '../process/mcp-logs.ts';
import type { Emit } from '../stream/events.ts';

/** For how long after Claude's start a server in each state holds up the prompt. */
const PATIENCE_MS: Record<McpServerState, number> = {
  /** A log comes after a second. Without one, a policy rules the server out, or Claude Code keeps none. */
  unheard: 5000,
  /** Enough for a server that `npx` has to unpack first. */
  starting: 15_000,
  ready: 0,
  failed: 0,
};
/** A longer wait is explained. */
const SILENT_MS = 3000;

const PROBLEMS: Partial<Record<McpServerState, string>> = {
  unheard: 'shows no sign of starting, so Claude may be without its tools. To see why, open /mcp in "tandem attach".',
  starting: 'is still starting, so Claude gets its tools later.',
  failed: 'has not connected, so Claude is without its tools. To see why, open /mcp in "tandem attach".',
};

/** Waits until Claude has the tools of these MCP servers. False if `signal` aborted or Claude exited first. */
export async function awaitMcpServers(
  names: string[],
  claude: ClaudeProcess,
  emit: Emit,
  signal: AbortSignal,
): Promise<boolean> {
  const { env, launchedAt, terminal } = claude;
  const start = claude.start();
  if (!start) return true;
  const states = (): [string, McpServerState][] =>
    names.map((name) => [name, mcpServerState(name, { ...start, env, launchedAt })]);
  const awaited = (): string[] =>
    states().flatMap(([name, state]) => (Date.now() - start.at < PATIENCE_MS[state] ? name : []));
  const explaining = setTimeout(() => {
    const late = awaited();
    if (late.length > 0) emit({ type: 'notice', level: 'info', text: `Waiting for MCP servers: ${quoted(...late)}.` });
  }, SILENT_MS);
  const isOver = await terminal.until(() => awaited().length === 0, { signal });
  clearTimeout(explaining);
  for (const [name, state] of isOver ? states() : []) {
    if (PROBLEMS[state])
      emit({ type: 'notice', level: 'warning', text: `The MCP server ${quoted(name)} ${PROBLEMS[state]}` });
  }
  return isOver === true;
}
