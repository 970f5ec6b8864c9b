import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/files.ts';
import { isAtLeast } from '../../lib/text.ts';

/** The oldest Claude Code known to have every event that the module names. An older one prints an error for it. */
export const MOD_SINCE = '2.1.358';

export function loadsMod(version: string | undefined): boolean {
  return version !== undefined && isAtLeast(version, MOD_SINCE);
}

/** Gives the flag that loads the mod. Claude reads the file again later, when an upgrade may have replaced ours. */
export function copyPlugin(folder: string): string {
  const path = join(folder, 'tandem.zip');
  copyFileSync(packagePath('dist', 'mod.zip'), path);
  return `--plugin-dir=${path}`;
}

/** Whether these last words of a Claude that would not start say that a policy forbids the flag. */
export function refusesPlugin(lastWords: string): boolean {
  return lastWords.replace(/\s/g, '').includes('--plugin-dirisdisabled');
}
