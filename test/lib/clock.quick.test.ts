import { afterEach, expect, test, vi } from 'vitest';
import { afterAwake } from '../../src/lib/waiting.ts';

afterEach(() => void vi.useRealTimers());

test('an hour in which the process stood still does not use up a limit of five seconds', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  let now = performance.now();
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const run = (ms: number) => {
    for (const end = now + ms; now < end; now += 10) vi.advanceTimersByTime(10);
  };
  const action = vi.fn();
  afterAwake(5000, action);
  run(1000);
  now += 3_600_000;
  run(3000);
  expect(action).not.toHaveBeenCalled();
  run(1100);
  expect(action).toHaveBeenCalledOnce();
});
