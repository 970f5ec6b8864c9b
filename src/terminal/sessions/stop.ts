import { stopSession } from '../../host/client/connect.ts';
import { liveSessionIds } from '../../host/registry.ts';
import { resolveSessionId } from '../../model/session-id.ts';

/** Needs nothing of the host but its pid, so it also ends one that is frozen or of another version. */
export async function stop(operand: string | undefined): Promise<void> {
  const id = resolveSessionId(operand, liveSessionIds());
  await stopSession(id);
  console.log(`Stopped session ${id}.`);
}
