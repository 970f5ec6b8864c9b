/** A process that looks at the clock this much later than it last did was not running in between. */
const LONGEST_STEP_MS = 600;

let lastLook = performance.now();
let awake = 0;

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
