import { join, sep } from 'node:path';
import { realFolder } from '../../lib/files.ts';
import { checkoutOf } from '../../lib/git/repository.ts';
import { log } from '../../lib/log.ts';
import { claudeConfigFolder } from './locate.ts';

/** Whether this built-in makes Claude Code read its commands anew. */
export function reloadsCommands(name: string): boolean {
  return ['reload-skills', 'reload-plugins', 'plugin'].includes(name);
}

/** Calls back when a skill or a command of the user's or the project's comes, goes or changes, until `signal` aborts. */
export async function watchCommandFiles(
  { cwd, env }: { cwd: string; env?: NodeJS.ProcessEnv },
  changed: () => void,
  signal: AbortSignal,
): Promise<void> {
  const { watch } = await import('chokidar');
  if (signal.aborted) return;
  const projects = [...new Set([realFolder(cwd), checkoutOf(cwd)?.root ?? realFolder(cwd)])];
  const user = claudeConfigFolder(env);
  const homes = [user, ...projects.map((project) => join(project, '.claude'))];
  // The folders may not exist yet, so the watching begins above them.
  const watcher = watch([user, ...projects], {
    ignoreInitial: true,
    persistent: false,
    ignored: (path) => !homes.some((home) => `${home}${sep}`.startsWith(`${path}${sep}`) || isCommandPath(path, home)),
  });
  watcher.on('all', (_event, path) => path.endsWith('.md') && changed());
  watcher.on('error', (error) => log.error('could not watch the commands', error));
  signal.addEventListener('abort', () => void watcher.close());
}

/** A skill's folder can hold a whole program, of which only one file matters here. */
function isCommandPath(path: string, home: string): boolean {
  if (!path.startsWith(`${home}${sep}`)) return false;
  const [kind, , file, deeper] = path.slice(home.length + 1).split(sep);
  return kind === 'commands' || (kind === 'skills' && !deeper && (!file || file === 'SKILL.md'));
}
