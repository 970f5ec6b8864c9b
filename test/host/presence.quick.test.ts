import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Presence } from '../../src/host/server/presence.ts';
import { Feed } from '../../src/session/state/event-log.ts';
import { Status } from '../../src/session/state/status.ts';
import { Audience } from '../../src/session/state/viewers.ts';

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watchedSession() {
  const [audience, feed] = [new Audience(), new Feed()];
  const status = new Status({ id: 'id', cwd: '/', title: '', mode: 'default' }, feed);
  const end = vi.fn();
  const presence = new Presence({ audience, feed, status }, end);
  audience.add('viewer', 'An editor', 'cards');
  const livesAfter = (ms: number) => vi.advanceTimersByTime(ms) && end.mock.calls.length === 0;
  return { audience, status, presence, livesAfter };
}

test('a session lasts as long as it is watched, and ends with its last viewer', () => {
  const { audience, livesAfter } = watchedSession();
  audience.add('other', 'A page', 'cards');
  audience.remove('viewer');
  expect(livesAfter(600 * MINUTE)).toBe(true);
  audience.remove('other');
  expect(livesAfter(1)).toBe(false);
});

test('a page that drops off keeps it for ten minutes', () => {
  const { audience, presence, livesAfter } = watchedSession();
  presence.linger();
  audience.remove('viewer');
  expect([livesAfter(9 * MINUTE), livesAfter(MINUTE)]).toEqual([true, false]);
});

test('one that is kept alive waits on a card without end, and then for an idle hour', () => {
  const { audience, status, presence, livesAfter } = watchedSession();
  presence.keepAlive();
  status.setActivity(true, true);
  audience.remove('viewer');
  expect(livesAfter(600 * MINUTE)).toBe(true);
  status.setActivity(false, false);
  expect([livesAfter(59 * MINUTE), livesAfter(MINUTE)]).toEqual([true, false]);
});
