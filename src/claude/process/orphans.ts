import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePrivateFile } from '../../lib/files.ts';
import { type ProcessFacts, platform } from '../../lib/platform.ts';
import { processesWith, signalUnlessNohup } from '../../lib/processes.ts';

// A Claude that exits ends its running commands and its MCP servers, and one that is killed leaves them. They are found
// by a mark in their environment, which is also written to the run's folder in case the host is killed too.

const MARK_FILE = 'mark';
const PID_FILE = 'pid';
/** Enough for a command to remove its lock files. */
const ORPHAN_GRACE_MS = 300;
/** Each command runs in a shell that leads a session of its own, as a daemon does. Only this ending tells them apart. */
const COMMAND_SHELL = /pwd -P >\|? /;

/** The variables that mark one Claude's descendants. */
export function markDescendants(folder: string): Record<string, string> {
  const mark = randomUUID();
  writePrivateFile(join(folder, MARK_FILE), mark);
  return { TANDEM_RUN: mark };
}

/** Claude leads the session that its MCP servers are in. */
export function noteClaudePid(folder: string, pid: number): void {
  writePrivateFile(join(folder, PID_FILE), String(pid));
}

/** Ends what is left of that Claude, sparing what a command has detached, with `nohup`, `setsid` or by ending. */
export async function endOrphans(folder: string): Promise<void> {
  const mark = readIfAny(join(folder, MARK_FILE));
  if (!mark) return;
  const marked = (): number[] => processesWith(`TANDEM_RUN=${mark}`);
  const leaders = new Set([Number(readIfAny(join(folder, PID_FILE))), ...marked().filter(isCommandShell)]);
  const signalAll = (signal: NodeJS.Signals): number[] =>
    marked().filter((pid) => leaders.has(leaderOf(pid)) && signalUnlessNohup(pid, signal));
  if (signalAll('SIGTERM').length === 0) return;
  await sleep(ORPHAN_GRACE_MS);
  signalAll('SIGKILL');
}

function isCommandShell(pid: number): boolean {
  return !!factsOf(pid)?.leadsSession && COMMAND_SHELL.test(platform.commandLine(pid));
}

/** Where the system does not tell a process's session, its group is the same for all but a few. */
function leaderOf(pid: number): number {
  const facts = factsOf(pid);
  return facts?.session ?? facts?.group ?? pid;
}

function factsOf(pid: number): ProcessFacts | undefined {
  try {
    return platform.inspect(pid);
  } catch {
    return undefined;
  }
}

function readIfAny(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
