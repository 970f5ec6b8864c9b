import { join } from 'node:path';
import { asCount, asFields, asText, type Fields } from '../../../lib/fields.ts';
import { namesIn, readJsonIfAny } from '../../../lib/files.ts';
import { identify } from '../../../lib/processes.ts';
import { claudeConfigFolder } from '../../install/locate.ts';

/** The pids of the running Claudes that have one of these conversations open, by their status files. */
export function claudesHolding(claudeIds: string[]): number[] {
  const folder = join(claudeConfigFolder(), 'sessions');
  return namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => asFields(readJsonIfAny(join(folder, name))))
    .filter((status) => claudeIds.includes(asText(status.sessionId)) && isRunning(status))
    .map(({ pid }) => Number(pid));
}

/** A killed Claude leaves its status file behind, and its pid may be another process's by now. */
function isRunning({ pid, procStart }: Fields): boolean {
  const started = identify(asCount(pid) ?? 0)?.started;
  const recorded = asText(procStart).trim().replace(/\s+/g, ' ');
  return started !== undefined && (!recorded || recorded === started);
}
