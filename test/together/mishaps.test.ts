import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { signalProcess } from '../../src/lib/processes.ts';
import { hold, pong, replies, type Scene, scene, text, until } from '../support/index.ts';
import { listed, ok } from '../support/shell.ts';
import {
  attach,
  BOTH_WAYS,
  claudePid,
  heard,
  loggedMessages,
  THOROUGH_WAYS,
  UNDELIVERED,
  USUAL_WAY,
  usersHook,
} from '../support/together.ts';

/** Longer than Tandem gives Claude to take a message, or to stop. */
const STANDSTILL_MS = 25_000;

/** Stops every process beside a Claude that is stopped already. Tandem wakes first, and so meets its limits before Claude acts. */
async function suspend(world: Scene, claude: number) {
  const others = world.processes().filter(({ pid }) => pid !== claude);
  for (const { pid } of others) signalProcess(pid, 'SIGSTOP');
  await sleep(STANDSTILL_MS);
  for (const { pid } of others) signalProcess(pid, 'SIGCONT');
  await listed(world);
  signalProcess(claude, 'SIGCONT');
}

test.for(THOROUGH_WAYS)('a suspension during a cancel does not cost the session its Claude, $way', async ({ mods }) => {
  const world = await scene(replies([text(['Working on it.\n', hold()])]), { mods });
  const session = await world.session();
  const turn = session.prompt('Begin');
  await attach(world, session.id, 'Working on it.');
  const claude = await claudePid(world);
  process.kill(claude, 'SIGSTOP');
  session.cancel();
  // The cancel has reached the host by the time that a later command has.
  await listed(world);
  await suspend(world, claude);
  expect(await turn).toEqual({ stopReason: 'cancelled' });
  expect(await session.prompt('Go on')).toEqual({ stopReason: 'end_turn' });
  expect(await claudePid(world)).toBe(claude);
});

describe('while a message is on its way in', () => {
  /** Sends a message, and stops Claude as soon as its words are in the box. */
  async function frozenInMidSend(mods: boolean) {
    const world = await scene(pong, { mods });
    const id = await ok(world, 'start', 'Hello');
    await ok(world, 'wait', id);
    const claude = await claudePid(world);
    const terminal = await attach(world, id, 'pong');
    let isStopped = false;
    terminal.onOutput((output) => {
      isStopped ||= output.includes('Latecomer') && process.kill(claude, 'SIGSTOP');
    });
    const sending = world.tandem(['send', id, 'Latecomer']);
    await until(() => isStopped, 'the message to be in the box');
    return { world, id, claude, sending };
  }

  test.each(USUAL_WAY)('Claude stands still, and "not sent" is said only if it never arrives, $way', async (way) => {
    const { world, id, claude, sending } = await frozenInMidSend(way.mods);
    await Promise.race([sending, sleep(STANDSTILL_MS, undefined, { ref: false })]);
    process.kill(claude, 'SIGCONT');
    const sent = await sending;
    // What has not arrived ahead of a later message never will.
    await ok(world, 'send', id, 'Afterwards', '--wait');

    const arrived = heard(world, 'Latecomer').map(({ prompt }) => prompt);
    const told = `${sent.stderr}\n${await ok(world, 'log', id)}`;
    if (arrived.length > 0) expect.soft(told).not.toMatch(/not sent/i);
    else expect.soft(told).toMatch(UNDELIVERED);
    expect([[], ['Latecomer']]).toContainEqual(arrived);
    expect(await loggedMessages(world, id)).toEqual(['Hello', ...arrived, 'Afterwards']);
  });

  test.for(THOROUGH_WAYS)('the machine is suspended, and that counts against no limit, $way', async ({ mods }) => {
    const { world, id, claude, sending } = await frozenInMidSend(mods);
    await suspend(world, claude);
    expect(await sending).toMatchObject({ code: 0, stderr: expect.not.stringMatching(UNDELIVERED) });
    await ok(world, 'send', id, 'Afterwards', '--wait');
    expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['Hello', 'Latecomer', 'Afterwards']);
    expect(await loggedMessages(world, id)).toEqual(['Hello', 'Latecomer', 'Afterwards']);
  });
});

describe('queued messages that never reach the model are in the log as such', () => {
  const QUEUED = ['Migrate the database', 'Drop the old tables'];

  async function queuedBehindTurn(mods: boolean, settings?: object) {
    const working = hold();
    const world = await scene(replies([working, text('Hello.')]), { mods, settings });
    const id = await ok(world, 'start', 'Begin');
    await working.reached;
    for (const message of QUEUED) await ok(world, 'send', id, message);
    async function expectReportedLost() {
      const log = await ok(world, 'log', id);
      for (const message of QUEUED) expect.soft(log).toContain(message);
      expect.soft(log).toMatch(UNDELIVERED);
      expect.soft(await loggedMessages(world, id)).toEqual(['Begin']);
      expect.soft(world.model.requests.map(({ prompt }) => prompt)).toEqual(['Begin']);
      return log;
    }
    return { world, id, working, expectReportedLost };
  }

  test.each(BOTH_WAYS)('when Claude dies on the first, which fails `wait`, $way', async ({ mods }) => {
    const lingering = usersHook('UserPromptSubmit', 'if grep -q Migrate; then touch reached; sleep 600; fi');
    const { world, id, working, expectReportedLost } = await queuedBehindTurn(mods, lingering);
    const waiting = world.tandem(['wait', id]);
    working.release();
    await until(() => world.read('reached') !== undefined);
    process.kill(await claudePid(world), 'SIGKILL');

    expect.soft((await waiting).code).toBe(1);
    expect.soft(await expectReportedLost()).toMatch(/ended by signal 9/);
  });

  test.each(USUAL_WAY)('when the session is stopped, $way', async ({ mods }) => {
    const { world, id, expectReportedLost } = await queuedBehindTurn(mods);
    expect.soft(await loggedMessages(world, id)).toEqual(['Begin']);
    await ok(world, 'stop', id);
    await expectReportedLost();
  });
});
