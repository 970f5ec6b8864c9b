import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Catalog,
  type CatalogOptions,
  cachedCatalog,
  generalCatalog,
  loadCatalog,
} from '../../claude/install/catalog.ts';
import { isTrusted } from '../../claude/install/trust.ts';
import { hostPid } from '../../host/registry.ts';
import { log } from '../../lib/log.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { SessionSpec } from '../../model/session.ts';

/** Asking takes a tenth of this. Some clients read the models only from the response that opens a session. */
const FIRST_ANSWER_TIMEOUT_MS = 3000;
/** Asking is a second Claude Code, which would slow the start of the session's own. */
const AFTER_START_MS = 1000;
/** Commands and skills come and go while a session lasts, but each asking costs a process. */
const FRESH_FOR_MS = 10 * 60_000;

/** The models and commands that the installed Claude Code offers one session: the cached ones, then fresh ones. */
export class Offers {
  readonly changed = new Emitter();
  catalog: Catalog | undefined;
  readonly #options: CatalogOptions;
  #timer: NodeJS.Timeout | undefined;
  #asked: { at: number; trusted: boolean; answered: Promise<void> } | undefined;

  constructor({ id, cwd, claudePath, trust, env }: SessionSpec) {
    this.#options = { cwd, claudePath, trusted: trust, env: { ...process.env, ...env } };
    this.catalog = cachedCatalog(this.#options);
    // Joining a live session starts no Claude Code at all, if the cache can serve.
    if (this.#fitsFolder && hostPid(id) !== undefined)
      this.#asked = { at: Date.now(), trusted: this.#trusted, answered: Promise.resolve() };
  }

  /** For a session whose Claude is about to start: any catalog will do until it has. */
  async prepareForStart(): Promise<void> {
    this.#timer ??= setTimeout(() => void this.refresh(), AFTER_START_MS);
    if (this.catalog) return;
    const general = await briefly(generalCatalog(this.#options).catch(() => undefined));
    this.catalog ??= general;
  }

  /** For a session that is stored or live. It waits only where nothing is cached for this folder. */
  async prepareForJoin(): Promise<void> {
    if (!this.#fitsFolder) await briefly(this.refresh());
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  /** Asks again if the last answer is old, or is from before the folder was trusted. It never fails. */
  refresh(): Promise<void> {
    const trusted = this.#asked?.trusted || this.#trusted;
    if (this.#asked?.trusted !== trusted || Date.now() - this.#asked.at > FRESH_FOR_MS)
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
