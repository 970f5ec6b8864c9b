import { Fault, type FaultKind } from '../checks/fault.ts';

const LOOK_EVERY_MS = 25;
/** With no frame and no request for this long, a session is stuck. */
const STUCK_MS = 30_000;

interface Waiter {
  test(): unknown;
  what: string;
  since: number;
  resolve(): void;
}

/** Keeps looking at one session. The first fault, wherever it is found, ends everything that waits. */
export class Vigil {
  private readonly waiters = new Set<Waiter>();
  private readonly failure: Promise<never>;
  private timer: NodeJS.Timeout | undefined;
  fail: (error: unknown) => void = () => {};

  constructor(private readonly ignored: readonly FaultKind[]) {
    this.failure = new Promise((_, reject) => {
      this.fail = reject;
    });
    this.failure.catch(() => this.stop());
  }

  /** `look` throws at a fault, and otherwise gives the time of the session's last sign of life. */
  start(look: () => number) {
    const lookOnce = () => {
      const aliveAt = look();
      for (const waiter of this.waiters) {
        if (waiter.test()) waiter.resolve();
        else if (performance.now() - Math.max(aliveAt, waiter.since) > STUCK_MS) throw this.stuck();
      }
    };
    this.timer = setInterval(() => this.guard(lookOnce), LOOK_EVERY_MS);
  }

  stop() {
    clearInterval(this.timer);
  }

  /** Runs something that nobody awaits. */
  async guard(action: () => unknown) {
    try {
      await action();
    } catch (error) {
      this.fail(error);
    }
  }

  async until(test: () => unknown, what: string) {
    const waiter: Waiter = { test, what, since: performance.now(), resolve: () => {} };
    const met = new Promise<void>((resolve) => {
      waiter.resolve = resolve;
    });
    if (test()) waiter.resolve();
    this.waiters.add(waiter);
    await Promise.race([this.failure, met]).finally(() => this.waiters.delete(waiter));
  }

  /** Runs checks, each by itself, so that a fault of an ignored kind hides no other. */
  judge(...checks: (() => void)[]) {
    for (const check of checks) {
      try {
        check();
      } catch (error) {
        if (!(error instanceof Fault && this.ignored.includes(error.kind))) throw error;
      }
    }
  }

  /** For what may still be on its way to a viewer: only a fault that lasts counts. */
  async judgeWithin(ms: number, checks: () => (() => void)[]) {
    const deadline = performance.now() + ms;
    await this.until(() => {
      try {
        this.judge(...checks());
        return true;
      } catch (error) {
        if (performance.now() > deadline) throw error;
        return false;
      }
    }, 'the viewers');
  }

  /** Turns a hang into a fault. */
  async inTime<T>(promise: Promise<T>, what: string) {
    let isSettled = false;
    const settled = promise.finally(() => {
      isSettled = true;
    });
    await Promise.race([settled, this.until(() => isSettled, what)]);
    return promise;
  }

  private stuck() {
    const what = [...new Set([...this.waiters].map(({ what }) => what))].join('; ');
    return new Fault('stuck', `nothing has happened for ${STUCK_MS / 1000} s while waiting for: ${what}`);
  }
}
