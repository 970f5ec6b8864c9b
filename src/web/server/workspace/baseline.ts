import { TandemError } from '../../../lib/errors.ts';
import type { Git } from '../../../lib/git/git.ts';
import { worktreeStart } from '../../../store/worktrees.ts';
import type { Baseline } from '../../protocol/changes.ts';

const MAIN_NAMES = ['main', 'master', 'trunk', 'develop'];
const MAIN_REFS = [
  'refs/remotes/origin/HEAD',
  ...MAIN_NAMES.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`]),
];

export interface Commit {
  id: string;
  /** For a person. */
  description: string;
}

/** `startCommit` is the one at which the session began here: empty if there was none yet, and unset if unknown. */
export async function resolveBaseline(git: Git, baseline: Baseline, startCommit: string | undefined): Promise<Commit> {
  const head = await git.commitOf('HEAD');
  if (!head) return emptyRepository(git);
  if (baseline === 'head') return { id: head, description: 'the last commit' };
  const base = baseline === 'base' ? await branchBase(git, head) : undefined;
  if (base) return { id: base, description: `${base.slice(0, 7)}, where this branch began` };
  if (startCommit === '') return emptyRepository(git);
  if (startCommit) return { id: startCommit, description: `${startCommit.slice(0, 7)}, where this session began` };
  const noBase = baseline === 'base' ? 'This branch has left no other. ' : '';
  throw new TandemError(
    'not-found',
    `${noBase}The commit at which this session began is not known, as it began outside Tandem or in an earlier version.`,
  );
}

async function emptyRepository(git: Git): Promise<Commit> {
  const emptyTree = await git.run(['hash-object', '-t', 'tree', '--no-filters', '/dev/null']);
  return { id: emptyTree.trim(), description: 'an empty repository' };
}

/** There is none for a branch that stands alone, or for the main one with nothing unpushed. */
async function branchBase(git: Git, head: string): Promise<string | undefined> {
  const listed = await git.run(['for-each-ref', '--format=%(HEAD)%(refname)', ...MAIN_REFS]);
  const refs = listed.split('\n').filter((line) => MAIN_REFS.includes(line.slice(1)));
  const isOnMain = refs.some((line) => /^\*.*\/(main|master|trunk)$/.test(line));
  // On the main branch itself, only its remote is a base. The star marks the branch that is checked out.
  const mains = refs.flatMap((line) => (line.startsWith(isOnMain ? ' refs/remotes/' : ' ') ? line.slice(1) : []));
  const others = [...mains, (await worktreeStart(git)) ?? []].flat();
  // Given several, git finds the newest commit that any of them shares with the first.
  const id = others.length > 0 ? (await git.run(['merge-base', head, ...others])).trim() : '';
  return id && !(isOnMain && id === head) ? id : undefined;
}
