import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { invalidInput } from '../../lib/errors.ts';
import { asFields } from '../../lib/fields.ts';
import { checkoutOf } from '../../lib/git/repository.ts';
import { isRunning } from '../../lib/processes.ts';
import { shortSessionId } from '../../model/session.ts';
import { readSettings } from './settings.ts';

/** Claude Code takes 64 characters, and an id may have to follow. */
const MAX_SLUG_LENGTH = 40;

/**
 * What to give Claude's `--worktree` so that a session has one of its own: Claude goes into any that has the name
 * already. Throws where Claude could make none.
 */
export function newWorktreeName({ id, cwd, name = '' }: { id: string; cwd: string; name?: string }): string {
  const checkout = checkoutOf(cwd);
  // With this hook Claude makes worktrees for other version control systems too.
  if (!checkout && !asFields(readSettings(cwd, process.env).merged.hooks).WorktreeCreate)
    throw invalidInput(
      `A worktree needs a Git repository, and ${cwd} is in none. Start in a folder that is, or without a worktree.`,
    );
  const words = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const slug = words
    .slice(0, MAX_SLUG_LENGTH)
    .match(/[a-z\d]+/g)
    ?.join('-');
  if (!slug) return shortSessionId(id);
  // Two sessions whose names differ only in what is left out may start before either has its worktree.
  const isWhole = words.length <= MAX_SLUG_LENGTH && !/(?![a-z\d])[\p{L}\p{N}]/u.test(words);
  return checkout && isWhole && !wasUsed(checkout.repository, slug) ? slug : `${slug}-${shortSessionId(id)}`;
}

/** Whether a path of a repository leads into one of the worktrees that Claude Code makes, which Git takes for new files. */
export function isInOwnWorktree(path: string): boolean {
  return `/${path}`.includes('/.claude/worktrees/');
}

/** A Claude that is ended by a signal leaves its worktree locked, and Git then refuses to remove that. */
export function unlockWorktree(folder: string): void {
  const lock = join(checkoutOf(folder)?.gitFolder ?? folder, 'locked');
  const pid = existsSync(lock) && /^claude session .*\(pid (\d+)/.exec(readFileSync(lock, 'utf8'))?.[1];
  if (pid && !isRunning({ pid: Number(pid), started: '' })) rmSync(lock, { force: true });
}

/** A branch outlasts its worktree, and may be all that holds its commits. Claude would reset it. */
function wasUsed(repository: string, slug: string): boolean {
  const branch = `refs/heads/worktree-${slug}`;
  const git = (...args: string[]): number | null => spawnSync('git', args, { cwd: repository }).status;
  return existsSync(join(repository, '.claude', 'worktrees', slug)) || git('show-ref', '--verify', branch) === 0;
}
