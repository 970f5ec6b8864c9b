import { log } from './log.ts';

export interface WaitOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** A process that looks at the clock this much later than it last did was not running in between. */
const LONGEST_STEP_MS = 600;

let lastLook = performance.now();
let awake = 0;

/** Tells listeners of a value. One that throws does not stop the others. */
export class Emitter<T = void> {
  readonly #listeners = new Set<(value: T) => void>();

  /** Returns the function that unsubscribes. */
  on(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(value: T): void {
    for (const listener of [...this.#listeners]) {
      try {
        listener(value);
      } catch (error) {
        log.error('listener failed', error);
      }
    }
  }

  /** Resolves at the next emit, or on giving up. */
  async next(options?: WaitOptions): Promise<void> {
    let tries = 0;
    await this.until(() => ++tries > 1, options);
  }

  /** Resolves with the first truthy result of `test`, tried now and at each emit, or `undefined` on giving up. */
  until<R>(test: () => R | undefined | false, { timeoutMs, signal }: WaitOptions = {}): Promise<R | undefined> {
    const already = test();
    if (already || signal?.aborted) return Promise.resolve(already || undefined);
    return new Promise((resolve) => {
      const finish = (result?: R): void => {
        unsubscribe();
        stopClock?.();
        signal?.removeEventListener('abort', giveUp);
        resolve(result);
      };
      const giveUp = (): void => finish();
      const unsubscribe = this.on(() => {
        const result = test();
        if (result) finish(result);
      });
      const stopClock = timeoutMs === undefined ? undefined : afterAwake(timeoutMs, giveUp);
      signal?.addEventListener('abort', giveUp);
    });
  }
}

export interface Pending<T> {
  promise: Promise<T>;
  resolve(value: T): void;
  reject(error: unknown): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function pending<T = void>(): Pending<T> {
  let settle: Omit<Pending<T>, 'promise'> | undefined;
  const promise = new Promise<T>((resolve, reject) => {
    settle = { resolve, reject };
  });
  return { promise, resolve: (value) => settle?.resolve(value), reject: (error) => settle?.reject(error) };
}

/** Runs tasks one after another, in the order they were given. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => undefined);
    return result;
  }
}

/** Acts once a condition has held for a while, which tells a state from a flicker. */
export class Debounce {
  readonly #action: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(action: () => void) {
    this.#action = action;
  }

  /** Starts the clock when the condition begins to hold, and stops it when it no longer does. */
  track(holds: boolean, afterMs: number): void {
    if (!holds) this.reset();
    else
      this.#timer ??= setTimeout(() => {
        this.#timer = undefined;
        this.#action();
      }, afterMs);
  }

  reset(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

/**
 * Milliseconds for measuring a limit, which leave out any time in which the machine was suspended or this process
 * stopped. It runs true only for a caller that looks several times a second.
 */
export function awakeNow(): number {
  const now = performance.now();
  awake += Math.min(Math.max(0, now - lastLook), LONGEST_STEP_MS);
  lastLook = now;
  return awake;
}

/** `setTimeout` on that clock. Returns the function that calls it off. */
export function afterAwake(ms: number, action: () => void): () => void {
  const dueAt = awakeNow() + ms;
  const check = (): void => {
    const left = dueAt - awakeNow();
    if (left < 1) action();
    else timer = setTimeout(check, Math.min(left, LONGEST_STEP_MS / 2));
  };
  let timer = setTimeout(check, Math.min(ms, LONGEST_STEP_MS / 2));
  return () => clearTimeout(timer);
}
