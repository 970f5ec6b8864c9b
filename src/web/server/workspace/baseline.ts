import { TandemError } from '../../../lib/errors.ts';
import type { Baseline } from '../../protocol/changes.ts';
import type { Git } from './git.ts';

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

export async function resolveBaseline(git: Git, baseline: Baseline): Promise<Commit> {
  const head = (await git.run(['rev-parse', '--verify', '--quiet', 'HEAD^{commit}'])).trim();
  if (head) return baseline === 'head' ? { id: head, description: 'the last commit' } : branchBase(git, head);
  const emptyTree = await git.run(['hash-object', '-t', 'tree', '--no-filters', '/dev/null']);
  return { id: emptyTree.trim(), description: 'an empty repository' };
}

async function branchBase(git: Git, head: string): Promise<Commit> {
  const listed = await git.run(['for-each-ref', '--format=%(HEAD)%(refname)', ...MAIN_REFS]);
  const refs = listed.split('\n').filter((line) => MAIN_REFS.includes(line.slice(1)));
  const isOnMain = refs.some((line) => /^\*.*\/(main|master)$/.test(line));
  // On the main branch itself, only its remote is a base. The star marks the branch that is checked out.
  const others = refs.flatMap((line) => (line.startsWith(isOnMain ? ' refs/remotes/' : ' ') ? line.slice(1) : []));
  // Given several, git finds the newest commit that any of them shares with the first.
  const id = others.length > 0 ? (await git.run(['merge-base', head, ...others])).trim() : '';
  if (id) return { id, description: `${id.slice(0, 7)}, where this branch began` };
  if (isOnMain) return { id: head, description: 'the last commit, as this is the main branch' };
  throw new TandemError('not-found', `This branch has no base: it shares no commit with ${MAIN_NAMES.join(', ')}.`);
}
