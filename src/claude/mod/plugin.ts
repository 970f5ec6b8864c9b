import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath, writePrivateFile } from '../../lib/files.ts';
import { isAtLeast } from '../../lib/text.ts';

/** The oldest Claude Code known to have every event that the module names. An older one prints an error for it. */
export const MOD_SINCE = '2.1.358';

const MANIFEST = {
  name: 'tandem',
  description: "Tells this session's Tandem host what Claude does",
};

export function loadsMod(version: string | undefined): boolean {
  return version !== undefined && isAtLeast(version, MOD_SINCE);
}

/** Makes the plugin in a folder of this one run, as Claude Code writes into it. Gives the flag that loads it. */
export function writePlugin(folder: string): string {
  writePrivateFile(join(folder, '.claude-plugin', 'plugin.json'), JSON.stringify(MANIFEST));
  writePrivateFile(join(folder, 'hooks', 'hooks.json'), JSON.stringify({ modules: ['./register.js'] }));
  writePrivateFile(join(folder, 'hooks', 'register.js'), readFileSync(packagePath('dist', 'mod', 'register.js')));
  return `--plugin-dir=${folder}`;
}

/** Whether these last words of a Claude that would not start say that a policy forbids the flag. */
export function refusesPlugin(lastWords: string): boolean {
  return lastWords.replace(/\s/g, '').includes('--plugin-dirisdisabled');
}
