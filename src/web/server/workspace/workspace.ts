import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { isInOwnWorktree } from '../../../claude/install/worktree.ts';
import { TandemError } from '../../../lib/errors.ts';
import { isFolder, realFolder } from '../../../lib/files.ts';
import { Git } from '../../../lib/git/git.ts';
import { checkoutOf, projectCheckout } from '../../../lib/git/repository.ts';
import type { Baseline, ChangedFile, ChangeList, FileDiff } from '../../protocol/changes.ts';
import { resolveBaseline } from './baseline.ts';
import { MAX_DIFF_BYTES, newFileDiff, parseDiff, parseSummaries, TOO_LARGE } from './diffs.ts';
import { FileFinder } from './file-finder.ts';

/** Past this it is a folder of dependencies that nobody has ignored yet. */
const MAX_LISTED_FILES = 1000;

interface Comparison {
  commit: string;
  /** By path. */
  files: Map<string, ChangedFile>;
  untracked: Set<string>;
}

/** A session's repository, as the page may read it. A path from the page counts only if it was listed here. */
export class Workspace {
  readonly folder: string;
  readonly #root: string;
  readonly #startCommit: () => string | undefined;
  readonly #git: Git;
  readonly #finder: FileFinder;
  readonly #looks = new Map<Baseline, Comparison>();

  /** `startCommit` gives the commit at which the session began in a work tree. */
  constructor(folder: string, startCommit: (root: string) => string | undefined = () => undefined) {
    this.folder = folder;
    this.#root = projectCheckout(folder)?.root ?? realFolder(folder);
    this.#startCommit = () => startCommit(checkoutOf(folder)?.root ?? folder);
    this.#git = new Git(this.#root);
    this.#finder = new FileFinder(folder);
  }

  async findFiles(search: string): Promise<string[]> {
    this.#assertExists();
    return this.#finder.find(search);
  }

  async changes(baseline: Baseline): Promise<ChangeList> {
    this.#assertExists();
    const reason = await this.#git.whyUnusable();
    if (reason) return { type: 'no-git', folder: this.folder, reason };
    const { id: commit, description } = await resolveBaseline(this.#git, baseline, this.#startCommit());
    const tracked = parseSummaries(await this.#git.diff(commit, ['--raw', '--numstat', '-z']));
    // A file that was only taken out of the index is in both lists.
    const untracked = new Set((await this.#git.files('--others')).filter((path) => !isInOwnWorktree(path)));
    for (const { path } of tracked) untracked.delete(path);

    const files: ChangedFile[] = [];
    for (const file of tracked.slice(0, MAX_LISTED_FILES))
      files.push({ ...file, stamp: await this.#stamp(commit, file.path) });
    for (const path of [...untracked].slice(0, MAX_LISTED_FILES - files.length))
      files.push(await this.#describeNew(path, this.#looks.get(baseline)?.files.get(path)));
    files.sort((a, b) => (a.path < b.path ? -1 : 1));
    this.#looks.set(baseline, { commit, untracked, files: new Map(files.map((file) => [file.path, file])) });
    return {
      type: 'git',
      folder: this.folder,
      root: this.#root === realFolder(this.folder) ? undefined : this.#root,
      against: description,
      files,
      unlisted: tracked.length + untracked.size - files.length,
    };
  }

  async fileDiff(baseline: Baseline, path: string): Promise<FileDiff> {
    if (!this.#looks.has(baseline)) await this.changes(baseline);
    const look = this.#looks.get(baseline);
    const file = look?.files.get(path);
    if (!look || !file) throw new TandemError('not-found', 'This file is not among the changes.');
    if (look.untracked.has(path)) return newFileDiff(this.#root, path);
    const patch = await this.#git.diff(look.commit, ['--patch'], [file.oldPath ?? path, path]);
    return patch.length > MAX_DIFF_BYTES ? TOO_LARGE : parseDiff(patch);
  }

  /** The file is read only if it has changed since it was `known`. */
  async #describeNew(path: string, known: ChangedFile | undefined): Promise<ChangedFile> {
    const stamp = await this.#stamp('new', path);
    if (known?.stamp === stamp) return known;
    const { hunks } = await newFileDiff(this.#root, path);
    return { path, kind: 'added', added: hunks[0]?.lines.length ?? 0, removed: 0, stamp };
  }

  async #stamp(commit: string, path: string): Promise<string> {
    const facts = await lstat(join(this.#root, path)).catch(() => undefined);
    return `${commit}:${facts?.size}:${facts?.ctimeMs}`;
  }

  #assertExists(): void {
    if (!isFolder(this.folder)) throw new TandemError('not-found', `The session's folder, ${this.folder}, is gone.`);
  }
}
