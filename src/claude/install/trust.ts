import { dirname } from 'node:path';
import { asFields, type Fields } from '../../lib/fields.ts';
import { readJsonIfAny, realFolder } from '../../lib/files.ts';
import { checkoutOf } from '../../lib/git/repository.ts';
import { platform } from '../../lib/platform.ts';
import { claudeStateFile } from './locate.ts';

/** Whether the user has told Claude Code to trust this folder, or one around it in the same repository or its worktrees. */
export function isTrusted(cwd: string, env: NodeJS.ProcessEnv = process.env): boolean {
  const projects = projectsIn(env);
  const isAccepted = (folder: string): boolean => hasTrust(projects[platform.spellPath(folder)]);
  const checkout = checkoutOf(cwd);
  for (let folder = realFolder(cwd); ; folder = dirname(folder)) {
    if (isAccepted(folder)) return true;
    if (folder === checkout?.root) return isAccepted(checkout.repository);
    if (folder === dirname(folder)) return false;
  }
}

/** The folders that the user has told Claude Code to trust. Some may be gone. */
export function trustedFolders(env: NodeJS.ProcessEnv = process.env): string[] {
  return Object.entries(projectsIn(env)).flatMap(([folder, facts]) => (hasTrust(facts) ? folder : []));
}

function projectsIn(env: NodeJS.ProcessEnv): Fields {
  return asFields(asFields(readJsonIfAny(claudeStateFile(env))).projects);
}

function hasTrust(project: unknown): boolean {
  return asFields(project).hasTrustDialogAccepted === true;
}
