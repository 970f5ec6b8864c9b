import { setTimeout as sleep } from 'node:timers/promises';

/** Far more than anything takes, even on a busy machine. Only a failing test waits this long. */
export const PATIENCE_MS = 30_000;
const POLL_MS = 10;

type Falsy = undefined | null | false | 0 | '';

/** Resolves with the first truthy value of `test`. `what` names it in the error; the default is the test's source. */
export async function until<T>(test: () => T | Falsy | Promise<T | Falsy>, what: string | (() => string) = `${test}`) {
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    const value = await test();
    if (value) return value;
    await sleep(POLL_MS);
  }
  throw new Error(`Waited ${PATIENCE_MS / 1000} s for ${typeof what === 'string' ? what : what()}`);
}
