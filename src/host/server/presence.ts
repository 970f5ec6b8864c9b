import { pendingWork } from '../../model/session.ts';
import type { Session } from '../../session/session.ts';

/** Whoever started the host joins at once, unless it was killed in between. */
const FIRST_VIEWER_MS = 3000;
/** A phone that went to sleep is usually back within this. */
const LINGER_MS = 10 * 60_000;
/** An idle Claude holds 170 MB, and its conversation can be loaded again. */
const KEEP_ALIVE_IDLE_MS = 60 * 60_000;

/** Decides when a session that nobody watches has to end. */
export class Presence {
  readonly #session: Pick<Session, 'viewers' | 'status' | 'eventLog'>;
  readonly #end: () => void;
  #isKeptAlive = false;
  #notBefore = Date.now() + FIRST_VIEWER_MS;
  #hasHadViewer = false;
  #holds = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(session: Pick<Session, 'viewers' | 'status' | 'eventLog'>, end: () => void) {
    this.#session = session;
    this.#end = end;
    session.viewers.changed.on(() => this.#decide());
    session.eventLog.added.on(({ type }) => type === 'status' && this.#decide());
    this.#decide();
  }

  get outlivesViewers(): boolean {
    return this.#isKeptAlive || this.#holds > 0;
  }

  /** Keeps the session alive until the returned function is called. */
  hold(): () => void {
    this.#holds++;
    this.#decide();
    return () => {
      this.#holds--;
      this.#decide();
    };
  }

  keepAlive(): void {
    this.#isKeptAlive = true;
    this.#decide();
  }

  /** A viewer has dropped off that may come back. Call it before taking the viewer out of the viewers. */
  linger(): void {
    this.#notBefore = Date.now() + LINGER_MS;
  }

  #decide(): void {
    const { viewers, status } = this.#session;
    clearTimeout(this.#timer);
    if (viewers.size > 0) {
      if (!this.#hasHadViewer) this.#notBefore = 0;
      this.#hasHadViewer = true;
    } else if (!this.outlivesViewers) this.#timer = setTimeout(this.#end, Math.max(0, this.#notBefore - Date.now()));
    else if (status.current.state === 'idle' && pendingWork(status.current).length === 0)
      this.#timer = setTimeout(this.#end, KEEP_ALIVE_IDLE_MS);
  }
}
