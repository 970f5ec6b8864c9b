import { EXIT_HOOKS } from '../../claude/hooks/session-end.ts';
import { stopSession } from '../../host/client/connect.ts';
import { lingersUntil } from '../../host/registry.ts';
import { findSession } from './find-session.ts';

/** An ordinary end is over by then. */
const EXPLAIN_AFTER_MS = 3000;

/** Needs nothing of the host but its pid, so it also ends one that is frozen or of another version. */
export async function stop(operand: string | undefined): Promise<void> {
  const id = await findSession(operand, 'live');
  const explaining = setTimeout(() => explainWait(id), EXPLAIN_AFTER_MS);
  await stopSession(id).finally(() => clearTimeout(explaining));
  console.log(`Stopped session ${id}.`);
}

function explainWait(id: string): void {
  const seconds = Math.ceil((lingersUntil(id) - Date.now()) / 1000);
  if (seconds > 0) console.error(`Waiting up to ${seconds} s for your ${EXIT_HOOKS}.`);
}
