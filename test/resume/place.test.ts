import { cpSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.ts';
import { echo, KEYS, replies, scene, text, toolUse, until } from '../support/index.ts';
import { ok } from '../support/shell.ts';
import { claudePid, heard } from '../support/together.ts';
import { ended, hosts, listed } from './stories.ts';

test('the folders of /cd and /add-dir outlast a restart and a resume', async () => {
  const files = { 'other/a': '', '../extra/note': 'A heron' };
  const world = await scene(
    ({ prompt }) =>
      prompt.endsWith('Look')
        ? [toolUse('Bash', { command: 'pwd' }), toolUse('Read', { file_path: world.path('../extra/note') })]
        : [text('Ok.')],
    { files },
  );
  const session = await world.session({ onCard: (card) => card.choose(/^yes/i) });
  for (const prompt of ['Hello', `/add-dir ${world.path('../extra')}`, '/cd other', '/clear', 'Hello'])
    await session.prompt(prompt);
  const seen = () =>
    world.model.requests
      .at(-1)
      ?.results.map((result) => result.text.trim())
      .sort();
  const expected = [world.path('other'), expect.stringContaining('A heron')];

  process.kill(await claudePid(world), 'SIGTERM');
  await until(() => world.claudes().length === 0);
  await ok(world, 'send', session.id, 'Look', '--wait');
  expect(seen()).toEqual(expected);
  await ok(world, 'stop', session.id);
  await ok(world, 'send', session.id, 'Look', '--wait');
  expect([seen(), heard(world, 'Look').length]).toEqual([expected, 2]);
});

test('a conversation stays with its account and its provider', async () => {
  const world = await scene(echo);
  const work = `${world.home.home}/.claude-work`;
  cpSync(world.home.configDir, work, { recursive: true });
  await ended(world, [], { CLAUDE_CONFIG_DIR: work });
  expect(await ok(world, 'ls', '--all')).toMatch(/ACCOUNT.*~\/.claude-work/s);

  const env = { ANTHROPIC_BASE_URL: world.model.url.replace('127.0.0.1', 'localhost') };
  const refused = await world.tandem(['send', 'job', 'Moved'], { env });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/another provider.*ANTHROPIC_BASE_URL/) });
  expect(await ok(world, 'send', 'job', 'Again', '--wait')).toBe('Heard: Again');
  expect(await listed(world)).toMatchObject([{ account: work }]);
  await ok(world, 'stop', 'job');
  expect(heard(world, 'Moved')).toEqual([]);
  const moved = await world.tandem(['send', 'job', 'Moved', '--wait', '--', '--allow-account-switch'], { env });
  expect(moved.stdout.trim()).toBe('Heard: Moved');
});

test("a live session that is picked in Claude's own list is joined", async () => {
  const world = await scene(echo);
  const session = await world.session();
  await session.prompt('Count herons');
  const first = await claudePid(world);
  const terminal = world.terminal(['run', '--resume']);
  await terminal.shows('Count herons');
  await until(() => hosts(world).length === 2);
  await until(
    () => terminal.screen().includes('Heard: Count') || hosts(world).length === 1 || terminal.type(KEYS.enter),
  );
  await until(() => hosts(world).length === 1);
  await session.prompt('And egrets');
  await terminal.shows('Heard: And egrets');
  expect(world.claudes().map(({ pid }) => pid)).toEqual([first]);
});

test('a transcript that has gone fails the next message, and only that one', async () => {
  const world = await scene(echo);
  const session = await world.session();
  for (const prompt of ['One', 'Two']) await session.prompt(prompt);
  const projects = `${world.home.configDir}/projects`;
  process.kill(await claudePid(world), 'SIGTERM');
  await until(() => world.claudes().length === 0);
  for (const name of readdirSync(projects)) rmSync(`${projects}/${name}`, { recursive: true });
  await expect(session.prompt('Three')).rejects.toThrow(/transcript.*has gone/);
  await session.prompt('Four');
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['One', 'Two', 'Four']);
});

test('a name means its newest session, which keeps its branch and its time, and whose worktree can go', async () => {
  const world = await scene(replies([text('First night.')], [text('Second night.')]));
  commitAll(world.home.cwd);
  const first = await ended(world);
  git(world.home.cwd, 'switch', '--create', 'later');
  await ended(world, ['--worktree']);
  expect(await ok(world, 'log', 'job')).toContain('Second night.');
  git(world.home.cwd, 'worktree', 'remove', '.claude/worktrees/job');

  const [, before] = await listed(world, '--all');
  await ok(world, 'rename', first, 'older');
  expect(await listed(world, '--all')).toMatchObject([
    { name: 'job', branch: 'worktree-job' },
    { id: first, name: 'older', branch: 'main', updatedAt: before.updatedAt },
  ]);
  await world.terminal(['attach', 'older']).shows('First night.');
});

test('TANDEM_KEEP_ALIVE keeps a session without the flag', async () => {
  const world = await scene(echo);
  const session = await world.session({ env: { TANDEM_KEEP_ALIVE: '1' } });
  await session.prompt('Hello');
  const claude = await claudePid(world);
  await session.editor.close();
  await ok(world, 'send', session.id, 'Again', '--wait');
  expect(world.claudes().map(({ pid }) => pid)).toEqual([claude]);
  expect((await world.tandem(['chat', 'a'], { env: { TANDEM_KEEP_ALIVE: 'maybe' } })).stderr).toMatch(/1 or 0/);
});
