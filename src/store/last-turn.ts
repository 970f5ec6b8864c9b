import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';

// A transcript does not tell a turn that ended from one whose process was killed, and a host may be gone when asked.

const FORMAT_VERSION = 1;

const storedProblem = z.object({ version: z.literal(FORMAT_VERSION), problem: z.string() });

/** Why the session's last turn did not finish, if it did not. */
export function lastProblem(sessionId: string): string | undefined {
  return storedProblem.safeParse(readJsonIfAny(fileOf(sessionId))).data?.problem;
}

export function storeLastProblem(sessionId: string, problem: string | undefined): void {
  if (problem === undefined) rmSync(fileOf(sessionId), { force: true });
  else writePrivateFile(fileOf(sessionId), `${JSON.stringify({ version: FORMAT_VERSION, problem })}\n`);
}

function fileOf(sessionId: string): string {
  return statePath('unfinished', `${sessionId}.json`);
}
