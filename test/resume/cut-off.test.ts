import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ask, hold, IS_THOROUGH, replies, scene, text, toolUse, until, WHICH_DATABASE } from '../support/index.ts';
import { ok } from '../support/shell.ts';
import { heard, loggedMessages } from '../support/together.ts';
import { listed, signalHost, touching } from './stories.ts';

const slowly = ({ prompt }: { prompt: string }) => (prompt === 'Migrate' ? [hold()] : [text('Ok.')]);

test('stop, wait and log name what was not sent, and it is never sent later', async () => {
  const world = await scene(slowly);
  await ok(world, 'start', '--name', 'job', 'Migrate');
  await ok(world, 'send', 'job', 'Then the docs');
  expect((await world.tandem(['stop', 'job'])).stderr).toContain('Not sent: Then the docs');
  const waited = await world.tandem(['wait', 'job', '--json']);
  expect([waited.code, JSON.parse(waited.stdout)[0].unsent]).toEqual([1, ['Then the docs']]);
  expect(await ok(world, 'log', 'job')).toMatch(/not sent.*Then the docs/s);
  expect(await ok(world, 'ls')).toBe('There are no live sessions.');
  await ok(world, 'send', 'job', 'Go on', '--wait');
  expect(heard(world, 'Then the docs')).toEqual([]);
});

test.each(['SIGKILL', 'SIGTERM'] as const)(
  'after %s a session that was asking is in view as cut off',
  async (signal) => {
    const world = await scene(replies([ask(WHICH_DATABASE)]));
    const id = await ok(world, 'start', '--name', 'job', 'Choose');
    await world.tandem(['wait', 'job']);
    await ok(world, 'send', 'job', 'Then the docs');
    await signalHost(world, signal);

    expect(await ok(world, 'ls')).toMatch(/job +cut off +Was asking "Which database\?"/);
    expect([await listed(world), await listed(world, '--all')]).toMatchObject([[], [{ state: 'ended', cutOff: true }]]);
    const told = /cut off while asking|Then the docs/g;
    expect((await world.tandem(['wait', 'job'])).stderr.match(told)).toHaveLength(2);
    expect((await ok(world, 'log', 'job')).match(/Then the docs/g)).toHaveLength(1);
    const loaded = await (await world.editor()).loadSession(id);
    expect(new Set(JSON.stringify(loaded.updates()).match(told)).size).toBe(2);
    expect((await ok(world, 'log', 'job')).match(/Then the docs/g)).toHaveLength(1);
  },
);

test('one that was cut off at its trust card keeps its message, until stop puts it away', async () => {
  const world = await scene(slowly, { trusted: false });
  await ok(world, 'start', '--name', 'job', 'Migrate');
  await signalHost(world, 'SIGKILL');
  expect(await ok(world, 'ls')).toMatch(/job +cut off/);
  expect(await ok(world, 'log', 'job')).toMatch(/not sent.*Migrate/s);
  expect((await world.tandem(['stop', 'job'])).stderr).toContain('Not sent: Migrate');
  expect(await ok(world, 'ls')).toBe('There are no live sessions.');
});

test('pending work is named', async () => {
  const serve = toolUse('Bash', { command: 'sleep 600', run_in_background: true });
  const world = await scene(replies([serve, toolUse('CronCreate', { cron: '0 3 1 1 *', prompt: 'Look again' })]));
  await ok(world, 'start', 'Go', '--', '--allowedTools', 'Bash', 'CronCreate');
  const pending = ['sleep 600', 'Schedule: Look again'];
  expect(JSON.parse(await ok(world, 'wait', '--json'))).toMatchObject([{ state: 'idle', pending }]);
  expect(await listed(world)).toMatchObject([{ pending }]);
  await signalHost(world, 'SIGTERM');
  expect(await ok(world, 'ls')).toMatch(/cut off +Was waiting for "sleep 600/);
});

const KILLS = IS_THOROUGH ? 40 : 4;

test('whenever its host is killed, nothing accepted is lost unseen, and nothing forbidden runs', {
  timeout: 600_000,
}, async () => {
  const world = await scene(touching);
  const id = await ok(world, 'start', 'Hello', '--', '--disallowedTools', 'Bash(touch *)');
  await ok(world, 'send', id, 'Hello', '--wait');
  const accepted: string[] = [];
  for (let round = 0; round < KILLS; round++) {
    const sending = [1, 2, 3].map(async (number) => {
      const words = `Task ${round}.${number}: Touch`;
      if ((await world.tandem(['send', id, words])).code === 0) accepted.push(words);
    });
    await Promise.all(sending);
    await sleep(Math.random() * 1000);
    await signalHost(world, 'SIGKILL');
  }
  await ok(world, 'send', id, 'Last: Touch', '--wait');
  await ok(world, 'stop', id);
  await until(() => world.claudes().length === 0);

  const log = await ok(world, 'log', id);
  expect(accepted.length).toBeGreaterThan(KILLS);
  expect(accepted.filter((words) => !log.includes(words))).toEqual([]);
  const taken = await loggedMessages(world, id);
  expect(taken.filter((words, index) => words !== 'Hello' && taken.indexOf(words) !== index)).toEqual([]);
  expect([world.lastResult()?.isError, world.read('made')]).toEqual([true, undefined]);
});
