import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { TandemError } from '../../lib/errors.ts';

/** The user's Claude Code: the one they named, else the first on `PATH` or where an installer puts it. */
export function locateClaude(named?: string, env: NodeJS.ProcessEnv = process.env): string {
  const places = named?.includes('/')
    ? [resolve(named)]
    : searchFolders(env).map((folder) => join(folder, named ?? 'claude'));
  const found = places.find(isExecutable);
  if (found) return found;
  throw new TandemError(
    'unavailable',
    `Claude Code was not found. Install it, or name it with --claude or CLAUDE_CODE_EXECUTABLE.\nTried: ${places.join(', ')}`,
  );
}

/** Where Claude Code keeps its settings and transcripts. */
export function claudeConfigFolder(env: NodeJS.ProcessEnv = process.env): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude');
}

/** Where Claude Code notes its onboarding and the folders that the user trusts. */
export function claudeStateFile(env: NodeJS.ProcessEnv = process.env): string {
  return join(env.CLAUDE_CONFIG_DIR || env.HOME || homedir(), '.claude.json');
}

/** A desktop editor's `PATH` often lacks the folders that a login shell adds. */
function searchFolders(env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME || homedir();
  const inHome = ['.local/bin', '.claude/local', '.npm-global/bin', '.bun/bin', '.volta/bin'];
  const folders = [
    ...(env.PATH ?? '').split(delimiter).filter((folder) => folder.startsWith('/')),
    ...inHome.map((folder) => join(home, folder)),
    dirname(process.execPath),
    '/opt/homebrew/bin',
    '/home/linuxbrew/.linuxbrew/bin',
    '/usr/local/bin',
    '/usr/bin',
  ];
  return [...new Set(folders)];
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
