import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { namesIn, realFolder } from '../files.ts';

// Read from Git's own files, since a list of sessions asks about hundreds of folders.

/** What `HEAD` holds in a repository that keeps its references in a reftable. */
const REFTABLE_HEAD = '.invalid';

export interface Checkout {
  /** The top of the work tree. */
  root: string;
  /** The top of the main work tree, which is `root` unless this is a linked worktree. */
  repository: string;
  gitFolder: string;
}

/** The Git work tree that holds a folder. */
export function checkoutOf(folder: string): Checkout | undefined {
  let root = realFolder(folder);
  for (; !existsSync(join(root, '.git')); root = dirname(root)) if (root === dirname(root)) return undefined;
  const dotGit = join(root, '.git');
  const gitFolder = pathIn(dotGit, 'gitdir: ') ?? dotGit;
  const shared = pathIn(join(gitFolder, 'commondir'));
  // Any folder can claim to be a worktree of a trusted repository, so the repository has to name it too.
  const isLinked = shared && dirname(gitFolder) === join(shared, 'worktrees') && linkedRoot(gitFolder) === root;
  if (!isLinked) return { root, repository: root, gitFolder };
  return { root, repository: basename(shared) === '.git' ? dirname(shared) : shared, gitFolder };
}

/** The work tree that holds a folder, unless that is a home folder under Git, which holds dotfiles and does not make one project of all in it. */
export function projectCheckout(folder: string): Checkout | undefined {
  const checkout = checkoutOf(folder);
  return checkout && `${realFolder(homedir())}/`.startsWith(join(checkout.root, '/')) ? undefined : checkout;
}

/** The branch that is checked out in a folder. There is none outside a repository, or with a detached `HEAD`. */
export function branchOf(folder: string): string | undefined {
  const checkout = existsSync(folder) ? checkoutOf(folder) : undefined;
  const branch = checkout && /^ref: refs\/heads\/(.+)/.exec(contentOf(join(checkout.gitFolder, 'HEAD')))?.[1];
  return branch === REFTABLE_HEAD ? askGitForBranch(folder) : branch;
}

/** The same place in the main work tree, for a folder in a linked worktree. Any other folder is its own. */
export function inMainCheckout(folder: string): string {
  const checkout = checkoutOf(folder);
  const real = realFolder(folder);
  return checkout ? join(checkout.repository, relative(checkout.root, real)) : real;
}

/** The same place in each linked worktree, for a folder in a main work tree. */
export function inWorktrees(folder: string): string[] {
  const checkout = checkoutOf(folder);
  if (!checkout) return [];
  const links = join(checkout.gitFolder, 'worktrees');
  const place = relative(checkout.root, realFolder(folder));
  return namesIn(links)
    .flatMap((name) => linkedRoot(join(links, name)) ?? [])
    .map((root) => join(root, place));
}

function linkedRoot(gitFolder: string): string | undefined {
  const dotGit = pathIn(join(gitFolder, 'gitdir'));
  return dotGit && dirname(dotGit);
}

/** The path that a file of Git's holds, which may be relative to that file. */
function pathIn(file: string, prefix = ''): string | undefined {
  const content = contentOf(file);
  if (content === '' || !content.startsWith(prefix)) return undefined;
  return realFolder(resolve(dirname(file), content.slice(prefix.length)));
}

function contentOf(file: string): string {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch {
    return '';
  }
}

function askGitForBranch(cwd: string): string | undefined {
  try {
    const args = ['symbolic-ref', '--quiet', '--short', 'HEAD'];
    return execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
  } catch {
    return undefined;
  }
}
