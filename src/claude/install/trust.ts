import { dirname } from 'node:path';
import { asFields } from '../../lib/fields.ts';
import { readJsonIfAny, realFolder } from '../../lib/files.ts';
import { platform } from '../../lib/platform.ts';
import { checkoutOf } from '../../lib/repository.ts';
import { claudeStateFile } from './locate.ts';

/** Whether the user has told Claude Code to trust this folder, or one around it in the same repository or its worktrees. */
export function isTrusted(cwd: string, env: NodeJS.ProcessEnv = process.env): boolean {
  const state = readJsonIfAny(claudeStateFile(env));
  const projects = asFields(asFields(state).projects);
  const isAccepted = (folder: string): boolean =>
    asFields(projects[platform.spellPath(folder)]).hasTrustDialogAccepted === true;
  const checkout = checkoutOf(cwd);
  for (let folder = realFolder(cwd); ; folder = dirname(folder)) {
    if (isAccepted(folder)) return true;
    if (folder === checkout?.root) return isAccepted(checkout.repository);
    if (folder === dirname(folder)) return false;
  }
}
