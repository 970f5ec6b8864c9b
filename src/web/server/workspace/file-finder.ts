import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { go } from 'fuzzysort';
import { isInOwnWorktree } from '../../../claude/install/worktree.ts';
import { Git } from '../../../lib/git/git.ts';

const MAX_FOUND = 20;
/** One listing serves the keystrokes of one mention. */
const LISTING_LIFE_MS = 5000;
/** Outside a repository the folder may be a whole home. The shallow files are found first. */
const MAX_WALKED = 20_000;
const UNWALKED = /^(\.|node_modules$)/;

/** Finds the files of a folder by a few letters of their path. */
export class FileFinder {
  readonly #folder: string;
  readonly #git: Git;
  #listing: { at: number; paths: Promise<string[]> } | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.#git = new Git(folder);
  }

  async find(search: string): Promise<string[]> {
    if (!this.#listing || Date.now() - this.#listing.at > LISTING_LIFE_MS)
      this.#listing = { at: Date.now(), paths: this.#list() };
    const paths = await this.#listing.paths;
    if (search) return go(search, paths, { limit: MAX_FOUND, threshold: 0 }).map(({ target }) => target);
    return paths.toSorted((a, b) => a.length - b.length).slice(0, MAX_FOUND);
  }

  async #list(): Promise<string[]> {
    const [known, deleted] = await Promise.all([
      this.#git.files('--cached', '--others'),
      this.#git.files('--deleted'),
    ]).catch(() => [[], []]);
    const paths = new Set(known?.filter((path) => !isInOwnWorktree(path)));
    for (const path of deleted ?? []) paths.delete(path);
    return paths.size > 0 ? [...paths] : walk(this.#folder);
  }
}

/** Follows no link, and so stays inside the folder. */
async function walk(root: string): Promise<string[]> {
  const folders = [''];
  const files: string[] = [];
  for (const folder of folders) {
    if (files.length + folders.length > MAX_WALKED) break;
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.isFile()) files.push(join(folder, entry.name));
      else if (entry.isDirectory() && !UNWALKED.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  return files;
}
