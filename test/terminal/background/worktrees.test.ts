import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ask, echo, replies, type Scene, scene, text, toolUse, until, WHICH_DATABASE } from '../../support/index.ts';
import { git, listed, makeRepository, ok } from '../../support/shell.ts';

async function listedFor(world: Scene, cwd: string) {
  const editor = await world.editor();
  const { sessions } = await editor.request<{ sessions: { sessionId: string; cwd: string }[] }>('session/list', {
    cwd,
  });
  return sessions.map(({ sessionId, cwd }) => [sessionId, cwd]);
}

test('--worktree asks for trust on a card, works apart, outlasts its session, and is never shared', async () => {
  const write = () => [toolUse('Write', { file_path: join(cwd, 'made'), content: 'work\n' })];
  const world = await scene(
    replies([ask(WHICH_DATABASE)], write, [text('Done.')], [toolUse('Bash', { command: 'cat made' })]),
    {
      trusted: false,
      settings: { permissions: { allow: ['Bash', 'Write'] } },
    },
  );
  const cwd: string = world.path('.claude/worktrees/fix-login');
  makeRepository(world.home.cwd);
  await ok(world, 'prefs', 'set', 'Which database?', 'DuckDB');
  const started = JSON.parse(await ok(world, 'start', '--json', '--worktree', '--name', '../Fix löGin', 'go'));
  expect(started.prompt).toBe('queued');
  const follower = world.terminal(['log', started.id, '--follow']);
  await follower.shows('trust');
  const [{ options }] = JSON.parse(await ok(world, 'permit', 'ls', '--json'));
  await ok(world, 'permit', 'allow', '--option', options.find(({ label }: { label: string }) => /^Yes/.test(label)).id);
  await ok(world, 'wait', started.id);
  await follower.shows('✓ Write made');

  const place = { id: started.id, cwd, branch: 'worktree-fix-login' };
  expect(await listed(world)).toMatchObject([place]);
  expect(world.model.requests[1]?.results[0]?.text).toContain('DuckDB');
  await ok(world, 'stop');
  expect([world.read(join(cwd, 'made')), world.read('made')]).toEqual(['work\n', undefined]);
  expect(await listed(world, '--all')).toMatchObject([place]);
  for (const folder of [world.home.cwd, cwd]) expect(await listedFor(world, folder)).toEqual([[started.id, cwd]]);

  await ok(world, 'send', started.id, 'look', '--wait');
  expect(world.lastResult()?.text).toBe('work');
  await ok(world, 'stop');
  await ok(world, 'start', '--worktree', '--name', 'fix login');
  await until(async () => /^worktree-fix-login-\w{8}$/.test((await listed(world))[0]?.branch ?? ''));
});

test('the folder and branch follow Claude into a worktree and out again', async () => {
  const world = await scene(
    replies(
      [toolUse('EnterWorktree', { name: 'aside' })],
      [text('In.')],
      [toolUse('ExitWorktree', { action: 'keep' })],
    ),
  );
  makeRepository(world.home.cwd);
  const id = await ok(world, 'start', 'enter');
  await ok(world, 'wait');
  expect(await listed(world)).toMatchObject([{ cwd: world.path('.claude/worktrees/aside'), branch: 'worktree-aside' }]);
  await ok(world, 'send', id, 'leave', '--wait');
  expect(await listed(world)).toMatchObject([{ cwd: world.home.cwd, branch: 'main' }]);
  await ok(world, 'stop');
  expect(await listed(world, '--all')).toMatchObject([{ cwd: world.home.cwd, branch: 'main' }]);
});

test("a worktree of the user's own has the repository's trust, commands, answers and history", async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)], echo), { files: { '.claude/commands/ship.md': 'Ship it' } });
  const beside = join(world.home.root, 'beside');
  makeRepository(world.home.cwd);
  git(world.home.cwd, 'worktree', 'add', beside, '-b', 'feature');
  await ok(world, 'prefs', 'set', 'Which database?', 'DuckDB');

  const session = await world.session({ cwd: beside });
  await session.prompt('go');
  expect(world.lastResult()?.text).toContain('DuckDB');
  await until(() =>
    session
      .updates('available_commands_update')
      .at(-1)
      ?.availableCommands.some(({ name }) => name === 'ship'),
  );
  expect(await listed(world)).toMatchObject([{ cwd: beside, branch: 'feature' }]);
  expect(await listedFor(world, world.home.cwd)).toEqual([[session.id, beside]]);
});

test("run takes Claude's own --worktree and --name, and keeps to that worktree when Claude starts again", async () => {
  const world = await scene(echo);
  makeRepository(world.home.cwd);
  const run = world.terminal(['run', '--keep-alive', '--worktree', '--name', 'by hand', 'hello']);
  await run.shows('Heard: hello');
  await ok(world, 'wait', 'by hand');
  for (const { pid } of world.claudes()) process.kill(pid, 'SIGTERM');
  await run.exited;
  expect(await ok(world, 'send', 'by hand', 'again', '--wait')).toBe('Heard: again');
  expect(await listed(world)).toMatchObject([{ name: 'by hand', branch: 'worktree-by-hand' }]);
  expect(git(world.home.cwd, 'worktree', 'list').split('\n')).toHaveLength(2);
});
