import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { realFolder } from '../../lib/files.ts';

/**
 * The folders whose `.claude/settings.local.json` Claude Code reads, the stronger last: the working folder, and the
 * root of its repository's main checkout unless that is the home folder or someone else's.
 */
export function localSettingsFolders(cwd: string, home: string): string[] {
  const folder = realFolder(cwd);
  const root = repositoryRoot(folder);
  return root && root !== folder && root !== realFolder(home) && isOwn(root) ? [cwd, root] : [cwd];
}

function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return mainCheckout(folder);
  return folder === dirname(folder) ? undefined : repositoryRoot(dirname(folder));
}

/** A linked worktree's `.git` is a file that leads to the repository. A bare one has no checkout. */
function mainCheckout(worktree: string): string | undefined {
  const read = (folder: string, name: string): string => readFileSync(join(folder, name), 'utf8').trim();
  try {
    const own = resolve(worktree, read(worktree, '.git').replace(/^gitdir:\s*/, ''));
    const common = realFolder(resolve(own, read(own, 'commondir')));
    return basename(common) === '.git' ? dirname(common) : undefined;
  } catch {
    return worktree;
  }
}

function isOwn(root: string): boolean {
  try {
    return ['.', '.git', '.claude'].every((name) => lstatSync(join(root, name)).uid === process.getuid?.());
  } catch {
    return false;
  }
}
