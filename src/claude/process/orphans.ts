import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePrivateFile } from '../../lib/files.ts';
import { processesWith, signalUnlessNohup } from '../../lib/processes.ts';

// A Claude that exits ends its commands, and one that is killed leaves them. They are found by a mark in their
// environment, which is also written to the run's folder in case the host is killed too.

const MARK_FILE = 'mark';
/** Enough for a command to remove its lock files. */
const ORPHAN_GRACE_MS = 300;

/** The variables that mark one Claude's descendants. */
export function markDescendants(folder: string): Record<string, string> {
  const mark = randomUUID();
  writePrivateFile(join(folder, MARK_FILE), mark);
  return { TANDEM_RUN: mark };
}

/** Ends what is left of that Claude, sparing what was started with `nohup`. */
export async function endOrphans(folder: string): Promise<void> {
  if (!signalOrphans(folder, 'SIGTERM')) return;
  await sleep(ORPHAN_GRACE_MS);
  signalOrphans(folder, 'SIGKILL');
}

function signalOrphans(folder: string, signal: NodeJS.Signals): boolean {
  const mark = readMark(folder);
  const orphans = mark ? processesWith(`TANDEM_RUN=${mark}`) : [];
  return orphans.filter((pid) => signalUnlessNohup(pid, signal)).length > 0;
}

function readMark(folder: string): string | undefined {
  try {
    return readFileSync(join(folder, MARK_FILE), 'utf8');
  } catch {
    return undefined;
  }
}
