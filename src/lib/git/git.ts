import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { hasCode, messageOf, TandemError } from '../errors.ts';
import { asFields, asText } from '../fields.ts';

// A repository's configuration can name programs for git to run, and Claude or a download can have written it. Looking
// at a diff is no consent to run them, so every way there is closed here.

/** Far beyond a look at the largest repositories, and still an end for a network drive that hangs. */
const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

const SETTINGS = ['core.fsmonitor=', 'core.hooksPath=/dev/null', 'diff.suppressBlankEmpty=false'];
const FILTER_OFF = ['clean=', 'smudge=', 'process=', 'required=false'];
/** The porcelain `git diff` would also lock the index, to refresh it. */
const DIFF = ['diff-index', '--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty', '--submodule=short'];

const ENVIRONMENT = {
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  // A partial clone would fetch what it lacks, with the repository's own ssh command or remote helper.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: '',
  LC_ALL: 'C',
};

/** Git in one folder. It runs no other program, and takes no lock to read. */
export class Git {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Why git has nothing to say about this folder, if it has not. */
  async whyUnusable(): Promise<string | undefined> {
    const outside = 'This folder is not in a git repository.';
    try {
      return (await this.run(['rev-parse', '--is-inside-work-tree'])).trim() === 'true' ? undefined : outside;
    } catch (error) {
      return /not a git repository/.test(messageOf(error)) ? outside : messageOf(error);
    }
  }

  /** Compares the files in the folder, and none beside or above it, with a commit. */
  async diff(commit: string, format: string[], paths = ['.']): Promise<string> {
    return this.run(
      [...DIFF, '--relative', '--find-renames', ...format, commit, '--', ...paths],
      await this.#noFilters(),
    );
  }

  /** A line for each path that differs from the last commit, and with `--ignored` for each that is ignored. */
  async status(...options: string[]): Promise<string[]> {
    const format = ['--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignore-submodules=dirty'];
    return (await this.run(['status', ...format, ...options], await this.#noFilters())).split('\0').filter(Boolean);
  }

  /** Empty where there is no such commit. */
  async commitOf(name: string): Promise<string> {
    return (await this.run(['rev-parse', '--verify', '--quiet', `${name}^{commit}`])).trim();
  }

  /** The paths from `ls-files`, without those that are ignored. */
  async files(...which: ('--cached' | '--others' | '--deleted')[]): Promise<string[]> {
    return (await this.run(['ls-files', '-z', '--exclude-standard', ...which])).split('\0').filter(Boolean);
  }

  /** Runs a Git command that changes the repository, of which no failure passes for an empty answer. */
  async change(args: string[]): Promise<void> {
    await this.#execute(args, await this.#noFilters());
  }

  /** Runs a Git command that reads no file of the work tree. Exit code 1 is git's "none found", and gives ''. */
  run(args: string[], settings: string[] = []): Promise<string> {
    return this.#execute(args, settings).catch((error: Error) =>
      hasCode(error.cause, '1') ? '' : Promise.reject(error),
    );
  }

  async #execute(args: string[], settings: string[]): Promise<string> {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
    const options = [...SETTINGS, ...settings].flatMap((setting) => ['-c', setting]);
    try {
      // `-C` and not `cwd`: with "." on PATH, a file named git in the folder would run.
      const { stdout } = await promisify(execFile)('git', ['-C', this.#folder, '--no-pager', ...options, ...args], {
        cwd: '/',
        env: { ...Object.fromEntries(inherited), ...ENVIRONMENT },
        timeout: TIMEOUT_MS,
        maxBuffer: MAX_OUTPUT_BYTES,
      });
      return stdout;
    } catch (error) {
      throw new TandemError('unavailable', failureText(error), { cause: error });
    }
  }

  /** Git has no switch for all filters, so each is turned off by its name. */
  async #noFilters(): Promise<string[]> {
    const keys = await this.run(['config', '-z', '--name-only', '--get-regexp', '^filter\\.']);
    const filters = new Set(keys.split('\0').flatMap((key) => /^filter\..*\./s.exec(key) ?? []));
    if ([...filters].some((filter) => /[=\uFFFD]/.test(filter)))
      throw new TandemError(
        'unavailable',
        "This repository's configuration has a filter that cannot be turned off, so its changes are not shown.",
      );
    return [...filters].flatMap((filter) => FILTER_OFF.map((setting) => filter + setting));
  }
}

function failureText(error: unknown): string {
  if (hasCode(error, 'ENOENT')) return 'Git is not installed.';
  if (hasCode(error, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')) return 'This is too large to show.';
  const { killed, stderr } = asFields(error);
  if (killed) return `Git gave no answer in ${TIMEOUT_MS / 1000} seconds.`;
  return `Git says: ${/^(?:fatal|error): (.*)/m.exec(asText(stderr))?.[1] ?? messageOf(error)}`;
}
