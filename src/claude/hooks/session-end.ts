import { join } from 'node:path';
import { asCount, asFields, asFieldsList } from '../../lib/fields.ts';
import { readJsonIfAny, writePrivateFile } from '../../lib/files.ts';
import type { Settings } from '../install/settings.ts';
import { SESSION_END_LIMIT_MS } from '../timing.ts';

// Claude Code runs the user's SessionEnd hooks as it exits, and waits for as long as the slowest may take.

/** What the user knows the SessionEnd hooks as. */
export const EXIT_HOOKS = 'SessionEnd hooks';

const DUE_FILE = 'exit-due';

/** How long the user has allowed those hooks. 0 where they have left it at the moment that any exit gets. */
export function sessionEndAllowanceMs(effective: Settings, env: NodeJS.ProcessEnv): number {
  const variables = { ...env, ...asFields(effective.env) };
  const chosen = Number(variables.CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS);
  if (chosen > 0) return chosen;
  const hooks = asFieldsList(asFields(effective.hooks).SessionEnd).flatMap((group) => asFieldsList(group.hooks));
  const timeouts = hooks.map(({ timeout }) => (typeof timeout === 'number' ? timeout * 1000 : 0));
  return Math.min(SESSION_END_LIMIT_MS, Math.max(0, ...timeouts));
}

/** Tells other processes, through the run's folder, that those hooks are running. */
export function announceSessionEnd(folder: string, allowanceMs: number): void {
  writePrivateFile(join(folder, DUE_FILE), String(Math.ceil(Date.now() + allowanceMs)));
}

/** When their time is up, in milliseconds since the epoch. 0 if they have not begun. */
export function sessionEndDueAt(folder: string): number {
  return asCount(readJsonIfAny(join(folder, DUE_FILE))) ?? 0;
}
