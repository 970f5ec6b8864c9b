import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { asFields, asText, type Fields } from '../../lib/fields.ts';
import { namesIn, parseJsonIfAny, realFolder } from '../../lib/files.ts';
import { platform } from '../../lib/platform.ts';
import { quoted } from '../../lib/text.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Emit } from '../stream/events.ts';
import { readLines } from '../transcript/file/lines.ts';
import { folderName } from '../transcript/file/locations.ts';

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

// Claude Code takes a prompt while its MCP servers are still connecting. No hook tells how far they are, but it keeps a
// log for each, which it writes once a second.

/** `unheard`: there is no log of it, yet or at all. */
export type McpServerState = 'unheard' | 'starting' | 'ready' | 'failed';

/** One run of Claude Code, as its logs know it. Times are in milliseconds since the epoch. */
export interface LoggedRun {
  cwd: string;
  env: NodeJS.ProcessEnv;
  claudeId: string;
  launchedAt: number;
}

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

function mcpServerState(name: string, run: LoggedRun): McpServerState {
  const records = recordsOf(name, run);
  const says = (pattern: RegExp): boolean => records.some(({ debug, error }) => pattern.test(asText(debug ?? error)));
  if (records.length === 0) return 'unheard';
  if (says(/^Failed to fetch tools/)) return 'failed';
  // Channel notifications are settled for each server once its tools are in place.
  if (says(/^Channel notifications/)) return 'ready';
  if (says(/^Successfully connected/)) return 'starting';
  // Once it has started, what a server writes to stderr is logged as an error too.
  const wasNeverTried = !says(/^Starting connection/) && records.some(({ error }) => error);
  return wasNeverTried || says(/^(\w+ )?Connection failed|^Authentication required/) ? 'failed' : 'starting';
}

/** A file is named after the time at which it was begun. Other sessions in this folder write beside it. */
function recordsOf(name: string, run: LoggedRun): Fields[] {
  const earliest = new Date(run.launchedAt).toISOString().replace(/[:.]/g, '-');
  return logsOf(name, run)
    .filter((path) => basename(path) >= earliest)
    .flatMap(recordsIn)
    .filter(({ sessionId }) => sessionId === run.claudeId);
}

/** Oldest first. */
function logsOf(name: string, { cwd, env }: Pick<LoggedRun, 'cwd' | 'env'>): string[] {
  const cache = join(platform.cacheFolder(env.HOME || homedir(), env), 'claude-cli-nodejs');
  const folder = join(cache, folderName(realFolder(cwd)), `mcp-logs-${name.replace(/[^a-zA-Z0-9]/g, '-')}`);
  return namesIn(folder)
    .sort()
    .map((file) => join(folder, file));
}

function recordsIn(path: string): Fields[] {
  return Array.from(readLines(path), ({ bytes }) => asFields(parseJsonIfAny(String(bytes))));
}
