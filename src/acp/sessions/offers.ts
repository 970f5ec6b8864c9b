import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Catalog,
  type CatalogOptions,
  cachedCatalog,
  generalCatalog,
  loadCatalog,
} from '../../claude/install/catalog.ts';
import { reloadsCommands, watchCommandFiles } from '../../claude/install/command-files.ts';
import { isTrusted } from '../../claude/install/trust.ts';
import { hostPid } from '../../host/registry.ts';
import { log } from '../../lib/log.ts';
import { Debounce, Emitter } from '../../lib/waiting.ts';
import type { SessionSpec } from '../../model/session.ts';

/** Asking takes a tenth of this. Some clients read the models only from the response that opens a session. */
const FIRST_ANSWER_TIMEOUT_MS = 3000;
/** Asking is a second Claude Code, which would slow the start of the session's own. */
const AFTER_START_MS = 2000;
/** A skill is several files, written one after another. */
const FILES_SETTLE_MS = 300;
/** Plugins and models come and go with no sign in a folder that is watched, but each asking costs a process. */
const FRESH_FOR_MS = 10 * 60_000;

/** The models and commands that the installed Claude Code offers one session: the cached ones, then fresh ones. */
export class Offers {
  readonly changed = new Emitter();
  catalog: Catalog | undefined;
  readonly #options: CatalogOptions;
  readonly #closed = new AbortController();
  readonly #filesChanged = new Debounce(() => void this.refresh(true));
  #isFollowing = false;
  #asked: { at: number; trusted: boolean; answered: Promise<void> } | undefined;

  constructor(spec: SessionSpec) {
    const { id, cwd, claudePath, trust, env } = spec;
    this.#options = { cwd, claudePath, trusted: trust, env: { ...process.env, ...env } };
    this.catalog = cachedCatalog(this.#options);
    // Joining a live session starts no Claude Code at all, if the cache can serve.
    if (this.#fitsFolder && hostPid(id) !== undefined)
      this.#asked = { at: Date.now(), trusted: this.#trusted, answered: Promise.resolve() };
  }

  /** For a session whose Claude is about to start: any catalog will do until it has. */
  async prepareForStart(): Promise<void> {
    this.#after(AFTER_START_MS, () => this.refresh());
    this.#follow();
    if (this.catalog) return;
    const general = await briefly(generalCatalog(this.#options).catch(() => undefined));
    this.catalog ??= general;
  }

  /** For a session that is stored or live. It waits only where nothing is cached for this folder. */
  async prepareForJoin(): Promise<void> {
    this.#follow();
    if (!this.#fitsFolder) await briefly(this.refresh());
  }

  /** The turn may have begun with the user trusting the folder, or have been a command that reads the others anew. */
  afterTurn(command: string | undefined): void {
    void this.refresh(command !== undefined && reloadsCommands(command));
  }

  close(): void {
    this.#closed.abort();
    this.#filesChanged.reset();
  }

  /** Asks again if the last answer is stale or old, or is from before the folder was trusted. It never fails. */
  refresh(isStale = false): Promise<void> {
    const trusted = this.#asked?.trusted || this.#trusted;
    if (isStale || this.#asked?.trusted !== trusted || Date.now() - this.#asked.at > FRESH_FOR_MS)
      this.#asked = { at: Date.now(), trusted, answered: this.#askAfter(this.#asked?.answered) };
    return this.#asked.answered;
  }

  get #fitsFolder(): boolean {
    return this.catalog?.askedIn === (this.#trusted ? 'project' : 'empty');
  }

  get #trusted(): boolean {
    const { trusted, cwd, env } = this.#options;
    return trusted || isTrusted(cwd, env);
  }

  #follow(): void {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const changed = (): void => this.#filesChanged.track(true, FILES_SETTLE_MS);
    this.#after(AFTER_START_MS, () => watchCommandFiles(this.#options, changed, this.#closed.signal));
  }

  #after(ms: number, action: () => Promise<void>): void {
    const { signal } = this.#closed;
    sleep(ms, undefined, { signal })
      .then(action)
      .catch((error: unknown) => signal.aborted || log.error('could not follow the commands', error));
  }

  async #askAfter(earlier: Promise<void> | undefined): Promise<void> {
    await earlier;
    try {
      this.catalog = await loadCatalog(this.#options);
      this.changed.emit();
    } catch (error) {
      // Whatever is wrong with Claude Code, the first prompt says so.
      log.error('no catalog', error);
    }
  }
}

function briefly<T>(answer: Promise<T>): Promise<T | undefined> {
  return Promise.race([answer, sleep(FIRST_ANSWER_TIMEOUT_MS, undefined, { ref: false })]);
}
