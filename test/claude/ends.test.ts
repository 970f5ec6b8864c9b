import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pong, replies, scene, TANDEM, toolUse, until } from '../support/index.ts';

test('a SessionEnd hook gets its own timeout under `tandem stop`, and whoever joins meanwhile gets through', async () => {
  // Longer than `tandem stop` waits for a host that gives no reason.
  const hook = { type: 'command', command: '[ -e begun ] || { touch begun; sleep 10.5; touch saved; }', timeout: 40 };
  const world = await scene(pong, { settings: { hooks: { SessionEnd: [{ hooks: [hook] }] } } });
  const session = await world.session();
  await session.prompt('one');
  const stopped = world.tandem(['stop']);
  await until(() => world.read('begun') === '');
  const joined = await (await world.editor()).loadSession(session.id);
  expect(await joined.prompt('two')).toEqual({ stopReason: 'end_turn' });
  expect(await stopped).toMatchObject({ code: 0, stderr: expect.stringContaining('SessionEnd hooks') });
  expect(world.read('saved')).toBe('');
});

test('a killed Claude leaves the daemons that its commands detached, and none of its commands', async () => {
  const quiet = '>/dev/null 2>&1 </dev/null';
  const daemons = `setsid sleep 71 ${quiet} & setsid -f sh -c 'sleep 72 &' ${quiet}`;
  const running = `setsid sleep 73 ${quiet} & timeout 99 sleep 74; true`;
  const world = await scene(replies([toolUse('Bash', { command: daemons })], [toolUse('Bash', { command: running })]));
  const sleeps = () => world.processes().flatMap(({ command }) => /^sleep (\d+)/.exec(command)?.[1] ?? []);
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  const turn = session.prompt('Go');
  await until(() => sleeps().length === 4);
  process.kill(world.claudes()[0]?.pid ?? Number.NaN, 'SIGKILL');
  await expect(turn).rejects.toThrow();
  // The next Claude starts only once the last one's remains are cleared.
  await session.prompt('Again');
  expect(sleeps().sort()).toEqual(['71', '72', '73']);
});

test('a state folder that is mounted noexec works, and doctor names it', async ({ skip }) => {
  const world = await scene(pong);
  const state = world.path('state');
  mkdirSync(state);
  // The mount exists only for this command and its children.
  const onNoexec = ['unshare', '-m', 'sh', '-c', 'mount -t tmpfs -o noexec none "$0" && exec "$@"', state];
  skip(spawnSync('unshare', [...onNoexec.slice(1), 'true']).status !== 0, 'this user cannot mount');
  const options = { command: [...onNoexec, process.execPath, TANDEM], env: { TANDEM_HOME: state } };
  expect(await world.tandem(['chat', 'ping'], options)).toMatchObject({ code: 0, stdout: 'pong\n' });
  expect((await world.tandem(['doctor', '--claude', './none'], options)).stdout).toMatch(/state .*mounted noexec/);
});
