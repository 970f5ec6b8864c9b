import { rmSync } from 'node:fs';
import { namesIn, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';
import { isSessionId } from '../model/session.ts';

// An archived session is one that an editor has put out of sight. An empty file of its name says so.

export function archivedSessionIds(): Set<string> {
  return new Set(namesIn(statePath('archived')));
}

export function setArchived(sessionId: string, isArchived: boolean): void {
  if (!isSessionId(sessionId)) return;
  const path = statePath('archived', sessionId);
  if (isArchived) writePrivateFile(path, '');
  else rmSync(path, { force: true });
}
