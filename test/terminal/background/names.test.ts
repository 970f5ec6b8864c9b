import { expect, test } from 'vitest';
import { bareClaude, CLAUDES, echo, replies, scene, TANDEM, toolUse, until } from '../../support/index.ts';
import { listed, MANUAL, ok, refused } from '../../support/shell.ts';

test.each(CLAUDES)('a name is the one that /rename and claude --resume know, on $version', async ({ path }) => {
  const world = await scene(replies([toolUse('Bash', { command: 'touch made' })], echo, echo, echo), { claude: path });
  const id = await ok(world, 'start', '--name', 'first', 'go', ...MANUAL);
  await world.tandem(['wait', 'FIRST']);
  await ok(world, 'rename', 'first', 'under a card');
  await ok(world, 'permit', 'allow', 'under a card');
  await ok(world, 'send', 'under a card', 'more', '--wait');
  expect(await listed(world)).toMatchObject([{ name: 'under a card', title: 'under a card' }]);

  await ok(world, 'send', id, '/rename by command', '--wait');
  await until(async () => (await listed(world))[0]?.name === 'by command');
  await ok(world, 'rename', 'by command', 'while idle');
  await ok(world, 'send', id, 'more', '--wait');
  await world.terminal(['attach', 'while idle']).shows('─ while idle ─');
  await ok(world, 'rename', 'while idle', 'just before the end');
  await ok(world, 'stop', 'just before the end');
  await ok(world, 'rename', 'just before the end', 'Café');

  const plain = await bareClaude(world, { args: ['--resume', 'Café'] });
  await plain.shows(/Heard: more[\s\S]*─ Café ─/);
  expect(await listed(world, '--all')).toMatchObject([{ id, name: 'Café', state: 'elsewhere', pid: plain.pid }]);
  expect(await refused(world, 'start', '--name', 'cafe\u0301')).toContain('is taken by a Claude Code outside Tandem');
  expect(await refused(world, 'send', 'café', 'hello')).toContain(`(pid ${plain.pid}) has this conversation open`);
  expect(await refused(world, 'rename', 'café', 'other')).toContain('type /exit there, then: tandem attach');
  expect(await ok(world, 'log', 'café')).toContain('Heard: more');
});

test('ls puts those that need you first, and an open choice goes to a picker or into the error', async () => {
  const world = await scene(({ prompt }) => (prompt ? [toolUse('Bash', { command: 'touch made' })] : []));
  const needy = await ok(world, 'start', '--name', '修正 $(x)', 'go', ...MANUAL);
  await world.tandem(['wait']);
  const twins = await Promise.all([1, 2].map(() => world.tandem(['start', '--name', 'calm'])));
  expect(twins.map(({ code }) => code).sort()).toEqual([0, 1]);
  expect(await refused(world, 'rename', needy, 'Calm')).toContain('is taken by the live session');

  const narrow = world.terminal(['ls'], { cols: 80 });
  await narrow.exited;
  expect(narrow.screen().split('\n')).toEqual([
    expect.stringMatching(/^SESSION {3}NAME {7}STATE {4}DOING +FOLDER +BRANCH {2}AGE {2}COST$/),
    expect.stringMatching(/^\w{8} {2}修正 \$\(x\) {2}waiting {2}permission.*… {2}….*\/project {2}- +\d+s +\$[\d.]+$/),
    expect.stringMatching(/^\w{8} {2}calm {7}idle /),
    expect.stringMatching(/^In all: /),
  ]);

  const error = await refused(world, 'cancel');
  expect(error).toContain(`${needy.slice(0, 8)} ("修正 $(x)", waiting in ${world.home.cwd})`);
  expect(error).toContain(`("calm", idle in ${world.home.cwd})`);
  const picker = world.terminal(['stop']);
  await picker.shows('Which session? (1-2)');
  picker.type(`\r7\r${/^(\d).*calm/m.exec(picker.screen())?.[1]}\r`);
  await picker.exited;
  expect(await listed(world)).toMatchObject([{ id: needy }]);
  expect(await ok(world, 'cancel')).toBe('Cancelled the turn of 修正 $(x).');
});

test('bad input gets a cause and a remedy, and starts nothing', async () => {
  const world = await scene();
  const cases: [string[], string][] = [
    [['send', 'nobody', 'hi'], 'There is no session "nobody". "tandem ls --all"'],
    [['wait', ''], 'is empty'],
    [['wait'], 'There is no live session'],
    [['start', '--worktree'], 'A worktree needs a Git repository'],
    [['start', '--name', '\x1b[2Jx'], 'has a control character'],
    [['start', '--name', ' '], 'The name is empty'],
    [['start', '--name', 'x'.repeat(101)], 'the limit is 100'],
    [['start', '--claude', './none'], 'Claude Code was not found'],
  ];
  for (const [args, message] of cases) expect((await world.tandem(args)).stderr).toContain(message);
  const command = [
    '/bin/sh',
    '-c',
    'mkdir gone && cd gone && rmdir ../gone && exec "$@"',
    '-',
    process.execPath,
    TANDEM,
  ];
  expect((await world.tandem(['start', 'go'], { command })).stderr).toContain('no longer exists. Go to one that does.');
  expect(world.processes()).toEqual([]);
});
