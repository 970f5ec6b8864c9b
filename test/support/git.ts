import { execFileSync } from 'node:child_process';

/** Runs git in a test's folder, with none of this machine's configuration. */
export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test'];
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Commits all that is in the folder, which becomes a repository if it is none yet. */
export function commitAll(cwd: string) {
  git(cwd, 'init', '--initial-branch=main');
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '--allow-empty', '--message=Work');
}
