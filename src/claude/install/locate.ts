import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { TandemError } from '../../lib/errors.ts';
import { exitCodeFor, loginEnvironment } from '../../lib/processes.ts';
import { isAtLeast, shellQuote } from '../../lib/text.ts';
import { VERSION_TIMEOUT_MS } from '../timing.ts';

/** The system's own come first, as a `PATH` may hold wrappers. NixOS and Guix keep nothing in `/bin` but `sh`. */
const SYSTEM_FOLDERS = ['/bin', '/usr/bin', '/run/current-system/sw/bin', '/run/current-system/profile/bin'];

/** The oldest Claude Code that the tests run on. */
export const OLDEST_SUPPORTED = '2.1.306';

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

/** How a script names a standard program, so that it runs whatever `PATH` Claude gives that script. */
export function systemProgram(name: string, path = process.env.PATH ?? ''): string {
  const folders = [...SYSTEM_FOLDERS, ...path.split(delimiter).filter((folder) => folder.startsWith('/'))];
  return shellQuote(folders.map((folder) => join(folder, name)).find(isExecutable) ?? name);
}

export function isSupported(version: string): boolean {
  return isAtLeast(version, OLDEST_SUPPORTED);
}

/** The version of the Claude Code at `path`, or `undefined` if it does not say. */
export async function askClaudeVersion(path: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(path, ['--version'], { env, timeout: VERSION_TIMEOUT_MS });
    return /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m.exec(stdout)?.[1];
  } catch {
    return undefined;
  }
}

/** Runs Claude Code on this process's own streams, with no session around it. Gives its exit code. */
export async function runPlainClaude(path: string, args: string[], cwd?: string): Promise<number> {
  const claude = spawn(path, args, { cwd, env: loginEnvironment(), stdio: 'inherit' });
  // Whoever started us, such as an editor that gives up on a sign-in, signals only us.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => claude.kill(signal));
  await once(claude, 'exit');
  return claude.signalCode ? exitCodeFor(claude.signalCode) : (claude.exitCode ?? 1);
}
