import { expect, test } from 'vitest';
import { pong, replies, type Script, scene, text, toolUse, until } from '../../support/index.ts';
import { jsonLines, listed, MANUAL, ok, refused } from '../../support/shell.ts';
import { BOTH_WAYS, claudePid, delegate, isSubagent } from '../../support/together.ts';

/** What each reply of the scripted model uses, and what Claude Code takes that to cost. */
const REQUEST = { tokens: 1050, usd: 0.005 };

const after = (requests: number) => ({
  costUsd: expect.closeTo(requests * REQUEST.usd, 6),
  tokens: requests * REQUEST.tokens,
});

const delegating: Script = (request) =>
  request.prompt === 'Delegate' && !isSubagent(request) ? [delegate()] : [text('Done.')];

const endless: Script = () => [toolUse('Bash', { command: 'echo again' })];

test.each(BOTH_WAYS)(
  'what a session cost counts subagents, and outlasts its end and its resumes, $way',
  async ({ mods }) => {
    const world = await scene(delegating, { mods });
    const requests = () => world.model.requests.length;
    await ok(world, 'start', '--name', 'job', 'Delegate', ...MANUAL);
    const [waited] = JSON.parse(await ok(world, 'wait', 'job', '--json'));
    expect(world.model.requests.some(isSubagent)).toBe(true);
    expect(waited).toMatchObject(mods ? after(requests()) : { costUsd: null, tokens: requests() * REQUEST.tokens });
    await ok(world, 'stop', 'job');
    expect(await listed(world, '--all')).toMatchObject([after(requests())]);

    const events = jsonLines(await ok(world, 'chat', '--session', 'job', '--json', 'More'));
    expect(events.at(-1)).toMatchObject({ type: 'turn-end', ...after(requests()), ...(!mods && { costUsd: null }) });
    await until(async () => (await listed(world)).length === 0, 'the session to end');
    expect(await ok(world, 'ls', '--all')).toMatch(
      /COST\n.*\$0\.0\d\nIn all: \$0\.0\d by Claude Code's estimate, [\d,]+ tokens\.$/,
    );
  },
);

test('neither /clear nor a killed Claude loses what was spent, and an editor has it at a load', async () => {
  const world = await scene(pong);
  const session = await world.session();
  for (const prompt of ['one', '/clear', 'two']) await session.prompt(prompt);
  await ok(world, 'log', session.id);
  process.kill(await claudePid(world), 'SIGKILL');
  await until(() => world.claudes().length === 0, 'Claude to have gone');
  await session.prompt('three');
  expect(session.updates('usage_update').at(-1)?.cost?.amount).toBeCloseTo(3 * REQUEST.usd);
  await ok(world, 'stop', session.id);

  expect(await listed(world, '--all')).toMatchObject([after(3)]);
  const loaded = await (await world.editor()).loadSession(session.id);
  expect((await until(() => loaded.updates('usage_update')[0])).cost?.amount).toBeCloseTo(3 * REQUEST.usd);
});

test('a budget stops the work, holds at a resume, and can be raised', async () => {
  const world = await scene((request) => (request.prompt.endsWith('Last') ? [text('Done.')] : endless(request)));
  const stopped = await world.tandem(['chat', '--name', 'job', 'Go', '--', '--max-budget-usd', '0.012']);
  expect([stopped.code, world.model.requests.length]).toEqual([1, 3]);
  expect(stopped.stderr).toMatch(/tandem: The session has used its budget of \$0.012: Claude Code estimates \$0.0[12]/);

  await until(async () => (await listed(world)).length === 0, 'the session to end');
  const again = await world.tandem(['chat', '--session', 'job', 'More']);
  expect([again.code, again.stderr, world.model.requests.length]).toEqual([
    1,
    expect.stringContaining('its budget'),
    3,
  ]);
  await until(async () => (await listed(world)).length === 0, 'the session to end');
  expect(await ok(world, 'chat', '--session', 'job', 'Last', '--', '--max-budget-usd', '1')).toBe('Done.');
});

test('a budget stops a subagent too', async () => {
  const world = await scene((request) => (isSubagent(request) ? endless : delegating)(request));
  await ok(world, 'start', '--name', 'job', 'Delegate', '--', '--max-budget-usd', '0.03');
  expect(await world.tandem(['wait', 'job'])).toMatchObject({ code: 1, stderr: expect.stringContaining('its budget') });
  expect(world.model.requests.length).toBeLessThan(9);
});

test.each(BOTH_WAYS)('--max-turns counts the requests of each prompt, $way', async ({ mods }) => {
  const world = await scene(endless, { mods });
  await ok(world, 'start', '--name', 'job', '--', '--max-turns', '2');
  for (const requests of [2, 4]) {
    const { code, stderr } = await world.tandem(['send', 'job', '--wait', 'Go']);
    expect([code, world.model.requests.length], stderr).toEqual([1, requests]);
    expect(stderr).toContain('tandem: Stopped at the limit of --max-turns 2.');
  }
});

test('a limit that cannot be kept or read, and a flag that needs --print, are refused before any request', async () => {
  const world = await scene(replies(), { mods: false });
  const { code, stderr } = await world.tandem(['chat', 'Go', '--', '--max-budget-usd', '1']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('cannot be kept')]);
  expect(await refused(world, 'chat', 'Go', '--', '--max-budget-usd', '1,50')).toContain('such as 2.50');
  expect(await refused(world, 'start', 'Go', '--', '--max-turns', '0')).toContain('above 0');
  for (const flag of ['--output-format=json', '--json-schema={}', '--no-session-persistence', '-p'])
    expect(await refused(world, 'chat', 'Go', '--', flag)).toContain('does not work in a session that Tandem shares');
  expect(world.model.requests).toEqual([]);
});
