import { log } from './log.ts';

type Cleanup = () => unknown;

/** Owns resources: each is registered where it is made, and all are released in reverse order, once. */
export class Lifetime {
  readonly #controller = new AbortController();
  readonly #cleanups: Cleanup[] = [];
  #ending: Promise<void> | undefined;

  /** Aborts as soon as the end begins. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get ended(): boolean {
    return this.signal.aborted;
  }

  onEnd(cleanup: Cleanup): void {
    if (this.ended) void release(cleanup);
    else this.#cleanups.push(cleanup);
  }

  end(): Promise<void> {
    this.#ending ??= Promise.resolve().then(async () => {
      for (const cleanup of this.#cleanups.splice(0).reverse()) await release(cleanup);
    });
    this.#controller.abort();
    return this.#ending;
  }
}

async function release(cleanup: Cleanup): Promise<void> {
  try {
    await cleanup();
  } catch (error) {
    log.error('cleanup failed', error);
  }
}
