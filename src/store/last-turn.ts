import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';

// A transcript does not tell a turn that ended from one whose process was killed, and a host may be gone when asked.

const FORMAT_VERSION = 2;

const storedProblem = z.object({ version: z.literal([1, FORMAT_VERSION]), problem: z.string() });

/** Why the session's last turn did not finish, if it did not. */
export function lastProblem(sessionId: string): string | undefined {
  return storedProblem.safeParse(readJsonIfAny(lastTurnFile(sessionId))).data?.problem;
}

export function storeLastProblem(sessionId: string, problem: string | undefined): void {
  if (problem === undefined) rmSync(lastTurnFile(sessionId), { force: true });
  else writePrivateFile(lastTurnFile(sessionId), `${JSON.stringify({ version: FORMAT_VERSION, problem })}\n`);
}

export function lastTurnFile(sessionId: string): string {
  return statePath('unfinished', `${sessionId}.json`);
}
