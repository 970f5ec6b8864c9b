import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Lifetime } from '../../src/lib/lifetime.ts';
import { identify } from '../../src/lib/processes.ts';
import type { Card } from '../../src/model/cards.ts';
import type { SessionStatus } from '../../src/model/session.ts';
import { EventLog } from '../../src/session/state/event-log.ts';
import { startNotifier } from '../../src/session/state/notifier.ts';
import { ask, replies, scene, until, WHICH_DATABASE } from '../support/index.ts';

const dialog = (id: string, title: string): Card => ({
  id,
  kind: 'dialog',
  title,
  text: '',
  explanation: '',
  options: [],
});

/** A session's event log under a clock that the test turns, with a real shell command listening. */
function session(command = 'cat >> told') {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
  const cwd = mkdtempSync(join(tmpdir(), 'tandem-notify-'));
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(cwd, { recursive: true });
  });
  const eventLog = new EventLog();
  const lifetime = new Lifetime();
  startNotifier({ command, eventLog, lifetime });
  const read = (name: string) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : '');
  return {
    cwd,
    eventLog,
    lifetime,
    read,
    pass: (seconds: number) => vi.advanceTimersByTime(seconds * 1000),
    become: (state: SessionStatus['state']) =>
      eventLog.add({ type: 'status', status: { id: 'id', cwd, title: 'Storage', mode: 'auto', state } }),
    /** Ends the session, which waits for the commands, and returns all that they were given. */
    async told() {
      await lifetime.end();
      return read('told')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  };
}

async function eventually(holds: () => unknown) {
  while (!holds()) await nextTurn();
}

test('a card that has waited ten seconds is told once, and its text never reaches the shell', async () => {
  const s = session();
  s.become('waiting');
  s.eventLog.add({ type: 'card', card: dialog('quick', 'Answered at once') });
  s.pass(9);
  s.eventLog.add({ type: 'card-closed', cardId: 'quick', outcome: 'Done' });
  s.eventLog.add({ type: 'card', card: dialog('slow', '$(touch ran)') });
  s.pass(10);
  expect(await s.told()).toEqual([
    {
      version: 1,
      event: 'card',
      card: { id: 'slow', kind: 'dialog', title: '$(touch ran)' },
      message: '$(touch ran)',
      sessionId: 'id',
      title: 'Storage',
      cwd: s.cwd,
    },
  ]);
  expect(existsSync(join(s.cwd, 'ran'))).toBe(false);
});

test('a long turn that ends on a text question is told as that question, once', async () => {
  const s = session();
  s.become('working');
  s.pass(60);
  s.eventLog.add({ type: 'text', messageId: 'm', text: 'Which one?\n' });
  s.eventLog.add({ type: 'text', messageId: 'm', text: '1. SQLite' });
  s.become('waiting');
  s.eventLog.add({ type: 'turn-end', outcome: { stopReason: 'end_turn' } });
  s.pass(10);
  s.become('waiting');
  s.pass(15);
  expect(await s.told()).toMatchObject([{ event: 'question', message: 'Which one? 1. SQLite' }]);
});

test.each([
  [29, { stopReason: 'end_turn' }, []],
  [45, { stopReason: 'cancelled' }, []],
  [45, { stopReason: 'end_turn' }, [{ event: 'turn-end', outcome: 'end_turn', seconds: 45, message: 'All green.' }]],
  [45, { error: { code: 'claude-failed', message: 'Overloaded' } }, [{ outcome: 'error', message: 'Overloaded' }]],
] as const)('a turn of %i seconds that ends with %j', async (seconds, outcome, told) => {
  const s = session();
  s.become('idle');
  s.pass(600);
  s.become('working');
  s.eventLog.add({ type: 'text', messageId: 'm', text: 'All green.' });
  s.pass(seconds);
  s.become('idle');
  s.eventLog.add({ type: 'turn-end', outcome });
  expect(await s.told()).toMatchObject(told);
});

test('a command that fails is run again the next time', async () => {
  const s = session('echo {} >> told; no-such-notifier');
  s.become('waiting');
  for (const id of ['a', 'b']) s.eventLog.add({ type: 'card', card: dialog(id, 'Trust?') });
  s.pass(10);
  expect(await s.told()).toHaveLength(2);
});

test.each(['its time is up', 'the session ends'])('what a command left hanging is ended when %s', async (when) => {
  const s = session('sleep 600 & echo $! > pid');
  s.become('waiting');
  s.pass(10);
  await eventually(() => s.read('pid').endsWith('\n'));
  const pid = Number(s.read('pid'));
  expect(identify(pid)).toBeDefined();
  if (when === 'the session ends') void s.lifetime.end();
  await nextTurn();
  s.pass(when === 'the session ends' ? 2 : 30);
  await eventually(() => !identify(pid));
  await s.lifetime.end();
});

test('on the real Claude Code, a question that waits reaches the --notify command of an editor that joins', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)]));
  const live = await world.session({ profile: 'zed' });
  void live.prompt('Choose storage');
  const { id } = await live.nextCard();
  await (await world.editor({ args: ['--notify', 'cat > part && mv part told'] })).loadSession(live.id);
  expect(JSON.parse(await until(() => world.read('told')))).toMatchObject({
    event: 'card',
    card: { id: `${id}-questions`, kind: 'question' },
    message: 'Which database?',
    sessionId: live.id,
    cwd: world.home.cwd,
  });
});
