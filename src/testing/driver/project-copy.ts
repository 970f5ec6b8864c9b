import { execFileSync } from 'node:child_process';
import {
  constants,
  cpSync,
  existsSync,
  lstatSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { invalidInput } from '../../lib/errors.ts';
import { isFolder, realFolder } from '../../lib/files.ts';
import type { ScratchHome } from '../scratch-home.ts';

/** Git's links to other work trees, through which a command in the copy could change those. */
const LEFT_OUT = ['.git/worktrees', '.claude/worktrees'];

/** Copies a project into the working folder, with its file modes, and with no link that leads back into it. */
export function copyProject(project: string, { cwd, root, env }: ScratchHome): void {
  if (!isFolder(project)) throw invalidInput(`The project ${resolve(project)} is no folder.`);
  const original = realpathSync(project);
  const links: { from: string; to: string }[] = [];
  const isCopied = (from: string, to: string): boolean => {
    const facts = lstatSync(from);
    if (facts.isSymbolicLink()) links.push({ from, to });
    const isGitLink = from === join(original, '.git') && facts.isFile();
    return (
      (facts.isFile() || facts.isDirectory()) &&
      !isGitLink &&
      from !== root &&
      !LEFT_OUT.includes(relative(original, from))
    );
  };
  cpSync(original, cwd, {
    recursive: true,
    filter: isCopied,
    preserveTimestamps: true,
    mode: constants.COPYFILE_FICLONE,
  });
  for (const { from, to } of links) {
    const target = realFolder(resolve(dirname(from), readlinkSync(from)));
    const isInside = `${target}/`.startsWith(`${original}/`);
    symlinkSync(isInside ? relative(dirname(from), target) || '.' : target, to);
  }
  // A worktree or a submodule keeps its repository elsewhere, so the copy gets one of its own.
  if (existsSync(join(original, '.git')) && !existsSync(join(cwd, '.git'))) {
    const clone = join(root, 'clone');
    const git = (...args: string[]): unknown => execFileSync('git', args, { cwd, env, stdio: 'pipe' });
    git('clone', '--no-checkout', '--no-hardlinks', original, clone);
    renameSync(join(clone, '.git'), join(cwd, '.git'));
    rmSync(clone, { recursive: true });
    git('remote', 'remove', 'origin');
    git('reset');
  }
}
