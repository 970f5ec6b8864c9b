import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { TANDEM } from './paths.ts';
import type { Scene } from './scene.ts';

export const MANUAL = ['--', '--permission-mode', 'manual'];

/** Runs a `tandem` command that has to succeed, and gives what it printed. */
export async function ok(world: Scene, ...args: string[]) {
  const { code, stdout, stderr } = await world.tandem(args);
  expect(code, `tandem ${args.join(' ')}: ${stderr}`).toBe(0);
  return stdout.trim();
}

/** Runs one that has to fail with one or two lines, and gives that. */
export async function refused(world: Scene, ...args: string[]) {
  const { code, stdout, stderr } = await world.tandem(args);
  expect([code, stdout, stderr], stderr).toEqual([1, '', expect.stringMatching(/^(.+\n){1,2}$/)]);
  return stderr;
}

/** Runs a shell script that has `tandem` on its PATH. */
export function shell(world: Scene, script: string, env: Record<string, string | undefined> = {}) {
  const bin = join(world.home.root, 'bin');
  mkdirSync(bin, { recursive: true });
  if (!existsSync(join(bin, 'tandem'))) symlinkSync(TANDEM, join(bin, 'tandem'));
  return world.tandem(['-c', script], {
    command: ['/bin/bash'],
    env: { PATH: `${bin}:${world.home.env.PATH}`, ...env },
  });
}

export async function listed(world: Scene, ...flags: string[]): Promise<Record<string, string>[]> {
  return JSON.parse(await ok(world, 'ls', '--json', ...flags));
}

export function jsonLines(text: string) {
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Runs Git with nothing of this machine's own configuration. */
export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=A', '-c', 'user.email=a@example.test'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function makeRepository(cwd: string) {
  git(cwd, 'init', '--initial-branch=main');
  git(cwd, 'commit', '--allow-empty', '--message=first');
}
