import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Presence } from '../../src/host/server/presence.ts';
import { EventLog } from '../../src/session/state/event-log.ts';
import { Status } from '../../src/session/state/status.ts';
import { Viewers } from '../../src/session/state/viewers.ts';

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watchedSession() {
  const [viewers, eventLog] = [new Viewers(), new EventLog()];
  const status = new Status({ id: 'id', cwd: '/', title: '', mode: 'default' }, eventLog);
  const end = vi.fn();
  const presence = new Presence({ viewers, eventLog, status }, end);
  viewers.add('viewer', 'An editor', 'cards');
  const livesAfter = (ms: number) => vi.advanceTimersByTime(ms) && end.mock.calls.length === 0;
  return { viewers, status, presence, livesAfter };
}

test('a session lasts as long as it is watched, and ends with its last viewer', () => {
  const { viewers, livesAfter } = watchedSession();
  viewers.add('other', 'A page', 'cards');
  viewers.remove('viewer');
  expect(livesAfter(600 * MINUTE)).toBe(true);
  viewers.remove('other');
  expect(livesAfter(1)).toBe(false);
});

test('a page that drops off keeps it for ten minutes', () => {
  const { viewers, presence, livesAfter } = watchedSession();
  presence.linger();
  viewers.remove('viewer');
  expect([livesAfter(9 * MINUTE), livesAfter(MINUTE)]).toEqual([true, false]);
});

test('one that is kept alive waits on a card without end, and then for an idle hour', () => {
  const { viewers, status, presence, livesAfter } = watchedSession();
  presence.keepAlive();
  status.setActivity(true, true);
  viewers.remove('viewer');
  expect(livesAfter(600 * MINUTE)).toBe(true);
  status.setActivity(false, false);
  expect([livesAfter(59 * MINUTE), livesAfter(MINUTE)]).toEqual([true, false]);
});

test.each([{ background: [{ id: 'b', kind: 'command' as const, title: 'make' }] }, { scheduled: ['Schedule: Look'] }])(
  'the idle hour begins only once %j is over',
  (pending) => {
    const { viewers, status, presence, livesAfter } = watchedSession();
    presence.keepAlive();
    status.update(pending);
    viewers.remove('viewer');
    expect(livesAfter(600 * MINUTE)).toBe(true);
    status.update({ background: undefined, scheduled: undefined });
    expect([livesAfter(59 * MINUTE), livesAfter(MINUTE)]).toEqual([true, false]);
  },
);
