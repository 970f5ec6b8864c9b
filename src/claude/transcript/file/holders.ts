import { join } from 'node:path';
import { asCount, asFields, asText, type Fields } from '../../../lib/fields.ts';
import { namesIn, readJsonIfAny } from '../../../lib/files.ts';
import { isRunning } from '../../../lib/processes.ts';
import { claudeConfigFolder } from '../../install/locate.ts';

/** Each running Claude and the conversation that it has open, by their status files. */
export function runningClaudes(configFolder = claudeConfigFolder()): { pid: number; claudeId: string; name: string }[] {
  const folder = join(configFolder, 'sessions');
  return namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => asFields(readJsonIfAny(join(folder, name))))
    .filter(isLive)
    .map(({ pid, sessionId, name }) => ({ pid: Number(pid), claudeId: asText(sessionId), name: asText(name) }));
}

/** A killed Claude leaves its status file behind, and its pid may be another process's by now. */
function isLive({ pid, procStart }: Fields): boolean {
  return isRunning({ pid: asCount(pid) ?? 0, started: asText(procStart).trim().replace(/\s+/g, ' ') });
}
