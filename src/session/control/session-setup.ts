import { configVariableFor, type Provider, providerChanges, providerOf } from '../../claude/process/account.ts';
import { splitClaudeArgs } from '../../claude/process/arguments.ts';
import { goOnWith, type LeftOut, setupOf, withAbsolutePaths } from '../../claude/process/setup.ts';
import { TandemError } from '../../lib/errors.ts';
import { asFields } from '../../lib/fields.ts';
import { isFolder, realFolder } from '../../lib/files.ts';
import { Git } from '../../lib/git/git.ts';
import { checkoutOf } from '../../lib/git/repository.ts';
import { log } from '../../lib/log.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { StoredConversation } from '../../store/history.ts';
import type { RecordKeeper } from '../../store/session-record.ts';

const ACCOUNT_SWITCH = '--allow-account-switch';

/** What every start of a session's Claude is made from: its record, and what it has been given since. */
export class SessionSetup {
  /** The session's spec, as the host's start has settled it. */
  readonly spec: SessionSpec;
  /** Something that the session had and has no longer, in words for its viewers. */
  readonly loss: string | undefined;
  readonly #record: RecordKeeper;
  readonly #provider: Provider;
  readonly #leftOut: LeftOut[];
  readonly #granted = { folders: new Set<string>(), rules: new Set<string>() };
  readonly #seenRoots = new Set<string>();
  /** A conversation that began outside Tandem has no known first commit. */
  readonly #isSeenFromStart: boolean;
  #cwd: string;

  /** Throws where the session would go on as another. It moves this process to the conversation's account. */
  constructor(given: SessionSpec, record: RecordKeeper, stored: StoredConversation | undefined) {
    const { setup, provider } = record.current;
    const cwd = stored && isFolder(stored.cwd) ? stored.cwd : given.cwd;
    const claudeArgs = withAbsolutePaths(given.claudeArgs, given.cwd).filter((word) => word !== ACCOUNT_SWITCH);
    const fresh = { ...given, cwd, claudeArgs, env: stored ? inAccountOf(stored, provider, given.env) : given.env };
    const { spec, leftOut } = setup && stored ? goOnWith(setup, fresh) : { spec: fresh, leftOut: [] };
    assertFolderExists(cwd);
    assertGuardsKept(leftOut);
    const { settings } = splitClaudeArgs(spec.claudeArgs, cwd);
    this.#provider = providerOf({ ...process.env, ...spec.env, ...asFields(settings.env) });
    if (stored && provider && !given.claudeArgs.includes(ACCOUNT_SWITCH))
      assertSameProvider(providerChanges(provider, this.#provider));
    this.spec = spec;
    this.loss =
      leftOut[0] && `This session goes on without ${listOf(leftOut)}. Tandem stores nothing that may be a secret.`;
    this.#record = record;
    this.#leftOut = leftOut;
    this.#isSeenFromStart = !stored || record.current.startCommits !== undefined;
    this.#cwd = cwd;
  }

  /** Claude goes back into a worktree by itself, and has to be started in any other folder that it has moved to. */
  noteFolder(folder: string): void {
    const checkout = checkoutOf(folder);
    this.#noteStartCommit(folder);
    if (checkout?.root !== checkout?.repository || realFolder(folder) === realFolder(this.#cwd)) return;
    this.#cwd = folder;
    this.#save();
  }

  /** A folder outlasts the session's end, and a rule only the restarts that Tandem makes. */
  noteGranted(folders: string[], rules: string[]): void {
    for (const rule of rules) this.#granted.rules.add(rule);
    for (const folder of folders) this.#granted.folders.add(folder);
    if (folders.length > 0) this.#save();
  }

  /** Throws if the record cannot be written, as a later start would then lack this one's limits. */
  specForStart(stored: StoredConversation | undefined): SessionSpec {
    if (stored && isFolder(stored.cwd)) this.#cwd = stored.cwd;
    assertFolderExists(this.#cwd);
    this.#noteStartCommit(this.#cwd);
    const spec = this.#save();
    return { ...spec, allowedTools: [...(spec.allowedTools ?? []), ...this.#granted.rules] };
  }

  #noteStartCommit(folder: string): void {
    const root = checkoutOf(folder)?.root;
    if (!root || !this.#isSeenFromStart || this.#seenRoots.has(root)) return;
    this.#seenRoots.add(root);
    const keep = (commit: string): void => {
      this.#record.save({ startCommits: { [root]: commit, ...this.#record.current.startCommits } });
    };
    new Git(root)
      .commitOf('HEAD')
      .then(keep)
      .catch((error: unknown) => log.error('could not note the commit', error));
  }

  #save(): SessionSpec {
    const folders = new Set([...(this.spec.grantedFolders ?? []), ...this.#granted.folders]);
    const spec = { ...this.spec, cwd: this.#cwd, grantedFolders: [...folders] };
    const setup = setupOf(spec);
    const leftOut = [...this.#leftOut, ...setup.leftOut];
    this.#record.save({ cwd: spec.cwd, provider: this.#provider, setup: { ...setup, leftOut } });
    return spec;
  }
}

/** A host serves one session, so its own variable is set, and all that it reads of Claude Code's follows. */
function inAccountOf(
  stored: StoredConversation,
  had: Provider | undefined,
  env: SessionSpec['env'],
): SessionSpec['env'] {
  const folder = configVariableFor(stored.configFolder, had, { ...process.env, ...env });
  if (folder === undefined) delete process.env.CLAUDE_CONFIG_DIR;
  else process.env.CLAUDE_CONFIG_DIR = folder;
  return env && Object.fromEntries(Object.entries(env).filter(([name]) => name !== 'CLAUDE_CONFIG_DIR'));
}

function assertFolderExists(cwd: string): void {
  if (!isFolder(cwd)) throw new TandemError('not-found', `The session's folder, ${cwd}, no longer exists.`);
}

function assertGuardsKept(leftOut: LeftOut[]): void {
  const guards = leftOut.filter(({ isGuard }) => isGuard);
  if (!guards[0]) return;
  throw new TandemError(
    'unavailable',
    `This session ran with ${listOf(guards)}, which may hold a secret and so was not stored.\n` +
      `Give it again after "--". A file's path would have been stored.`,
  );
}

function assertSameProvider(changes: string[]): void {
  if (changes.length === 0) return;
  throw new TandemError(
    'unavailable',
    `This conversation would go to another provider, as ${changes.join(' and ')} is not set here as it was.\n` +
      `Go on with it where that is the same, or move it with "-- ${ACCOUNT_SWITCH}".`,
  );
}

function listOf(leftOut: LeftOut[]): string {
  return leftOut.map(({ what }) => what).join('; ');
}
