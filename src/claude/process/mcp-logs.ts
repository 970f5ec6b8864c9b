import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { asFields, asText, type Fields } from '../../lib/fields.ts';
import { namesIn, parseJsonIfAny, realFolder } from '../../lib/files.ts';
import { platform } from '../../lib/platform.ts';
import { readLines } from '../transcript/file/lines.ts';
import { folderName } from '../transcript/file/locations.ts';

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

export function mcpServerState(name: string, run: LoggedRun): McpServerState {
  const records = recordsOf(name, run);
  const says = (pattern: RegExp): boolean => records.some(({ debug, error }) => pattern.test(asText(debug ?? error)));
  if (records.length === 0) return 'unheard';
  if (says(/^Failed to fetch tools/)) return 'failed';
  // That is settled for each server once its tools are in place.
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
