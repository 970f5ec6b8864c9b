import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unlockWorktree } from '../claude/install/worktree.ts';
import { TandemError } from '../lib/errors.ts';
import { Git } from '../lib/git/git.ts';
import { checkoutOf } from '../lib/git/repository.ts';
import { shellQuote } from '../lib/text.ts';
import type { StoredConversation } from './history.ts';

const FILES_NAMED = 3;

export interface WorktreeState {
  uncommitted: number;
  /** Its own commits that the main checkout does not have. */
  ahead: number;
}

/** The commit at which Claude Code made this worktree, for as long as its branch's reflog tells. */
export async function worktreeStart(git: Git): Promise<string | undefined> {
  const branch = (await git.run(['symbolic-ref', '--quiet', 'HEAD'])).trim();
  if (!branch.startsWith('refs/heads/worktree-')) return undefined;
  return (await git.run(['rev-list', '--walk-reflogs', branch])).trim().split('\n').at(-1) || undefined;
}

/** `undefined` for a folder that is in no linked worktree, or that Git cannot read. */
export async function worktreeState(folder: string): Promise<WorktreeState | undefined> {
  const checkout = checkoutOf(folder);
  if (!checkout || checkout.root === checkout.repository) return undefined;
  const git = new Git(checkout.root);
  try {
    const [changes, start] = await Promise.all([git.status(), worktreeStart(git)]);
    const ahead = await git.run([
      'rev-list',
      '--count',
      'HEAD',
      '--not',
      'main-worktree/HEAD',
      ...(start ? [start] : []),
    ]);
    return { uncommitted: changes.length, ahead: Number(ahead) };
  } catch {
    return undefined;
  }
}

/** Removes a conversation's worktree and its branch, and says what went. Throws if that would lose any work. */
export async function removeWorktree({ worktree, cwd }: StoredConversation): Promise<string> {
  if (!worktree) throw new TandemError('not-found', 'It has no worktree of its own, so there is nothing to remove.');
  const { path, branch } = worktree;
  const checkout = existsSync(path) ? checkoutOf(path) : undefined;
  if (existsSync(path) && (checkout?.root !== path || checkout.repository === path))
    throw new TandemError(
      'unavailable',
      `${path} is no Git worktree, so Tandem cannot tell what is in it. Remove it yourself.`,
    );
  const repository = new Git(checkout?.repository ?? cwd);
  const tip = branch && (await repository.commitOf(`refs/heads/${branch}`));
  if (!checkout && !tip) throw new TandemError('not-found', 'Its worktree has been removed already.');

  const git = new Git(path);
  const { changed, ignored } = checkout ? await filesOnlyIn(git, path) : { changed: [], ignored: [] };
  if (changed.length > 0)
    throw wouldLose(`uncommitted changes in ${path}: ${some(changed)}`, 'Commit or discard them.');
  const tips = [tip, checkout && (await git.commitOf('HEAD'))].flatMap((commit) => commit || []);
  const elsewhere = [...(branch ? [`--exclude=${branch}`] : []), '--branches', '--remotes', '--tags'];
  const commits = Number(await repository.run(['rev-list', '--count', ...tips, '--not', ...elsewhere]));
  if (commits > 0) {
    const byHand = `git worktree remove ${shellQuote(path)}${tip ? ` && git branch -D ${shellQuote(branch)}` : ''}`;
    throw wouldLose(
      `${commits} commit${commits > 1 ? 's' : ''} on no other branch`,
      `Merge or push that, or drop it: ${byHand}`,
    );
  }

  unlockWorktree(path);
  // Git makes its own checks too, as for submodules and for a lock.
  if (checkout) await repository.change(['worktree', 'remove', path]);
  else await repository.change(['worktree', 'prune']);
  if (tip) await repository.change(['branch', '-D', branch]);
  const gone = [checkout && `the worktree ${path}`, tip && `the branch ${branch}`].filter(Boolean).join(' and ');
  return `Removed ${gone}.${ignored.length > 0 ? ` These ignored files went with it: ${ignored.join(', ')}` : ''}`;
}

async function filesOnlyIn(git: Git, root: string): Promise<{ changed: string[]; ignored: string[] }> {
  const pathsIn = (lines: string[], mark: RegExp): string[] => lines.flatMap((line) => mark.exec(line)?.[1] ?? []);
  const status = await git.status('--ignored');
  // Git does not look at a file that is marked `assume-unchanged` or `skip-worktree`.
  const unwatched = pathsIn((await git.run(['ls-files', '-v', '-z'])).split('\0'), /^[a-zS] (.+)/s);
  return {
    changed: [...pathsIn(status, /^[^!]. (.+)/s), ...unwatched.filter((path) => existsSync(join(root, path)))],
    ignored: pathsIn(status, /^!! (.+)/s),
  };
}

function some(paths: string[]): string {
  const more = paths.length - FILES_NAMED;
  return paths.slice(0, FILES_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function wouldLose(what: string, remedy: string): TandemError {
  return new TandemError(
    'unavailable',
    `Nothing was removed, as it holds work that is nowhere else: ${what}.\n${remedy}`,
  );
}
