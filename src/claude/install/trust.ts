import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asFields } from '../../lib/fields.ts';
import { readJsonIfAny, realFolder } from '../../lib/files.ts';
import { claudeStateFile } from './locate.ts';

/** Whether the user has told Claude Code to trust this folder, or one around it in the same repository. */
export function isTrusted(cwd: string, env: NodeJS.ProcessEnv = process.env): boolean {
  const state = readJsonIfAny(claudeStateFile(env));
  const projects = asFields(asFields(state).projects);
  for (let folder = realFolder(cwd); ; folder = dirname(folder)) {
    if (asFields(projects[folder]).hasTrustDialogAccepted === true) return true;
    if (folder === dirname(folder) || existsSync(join(folder, '.git'))) return false;
  }
}
