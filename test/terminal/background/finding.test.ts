import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll, git } from '../../support/git.ts';
import { replies, type Scene, scene, text, toolUse } from '../../support/index.ts';
import { listed, ok, refused, shell } from '../../support/shell.ts';

async function finished(world: Scene, name: string, ...args: string[]) {
  const { stderr } = await world.tandem(['start', '--name', name, ...args]);
  await ok(world, 'wait', name);
  await ok(world, 'stop', name);
  return stderr;
}

test('--search finds what was said and shows its line, --here keeps to the repository, and --limit cuts', async () => {
  const said = 'First line.\nThe Héron\u2019s "nest" (a.b) is in Zürich.\nLast line.';
  const world = await scene(
    replies([text(said)], [toolUse('Bash', { command: 'echo egret' })], [text('Zürich again.')]),
  );
  commitAll(world.home.cwd);
  await finished(world, 'birds', 'Where is it?');
  mkdirSync(join(world.home.root, 'other'));
  await shell(world, 'cd ../other; tandem start --trust --name elsewhere "Look around" && tandem wait elsewhere');
  const names = async (...flags: string[]) => (await listed(world, ...flags)).map(({ name }) => name);

  for (const search of ["HÉRON'S", 'he\u0301ron', ' zürich  "nest" ', '(a.b)', 'where is', 'birds'])
    expect(await names('--search', search), search).toEqual(['birds']);
  // Neither a call, nor its result, nor the file's own markup is something said.
  for (const search of ['egret', 'assistant', 'a.b.', 'héron around'])
    expect(await names('--search', search), search).toEqual([]);
  expect(await ok(world, 'ls', '--search', 'nest')).toMatch(/birds.*│ The Héron’s "nest" \(a\.b\) is in Zürich\.$/m);
  expect(await names('--search', 'zürich')).toEqual(['elsewhere', 'birds']);
  expect(await names('--search', 'zürich', '--here')).toEqual(['birds']);
  expect(await names('--all', '--limit', '1')).toEqual(['elsewhere']);
  expect(await refused(world, 'ls', '--search', ' ')).toContain('The search is empty');
});

test('rm removes a worktree and its branch only once they hold no work of their own, and names ignored files', async () => {
  const world = await scene(replies(), { files: { '.gitignore': '.env\n', kept: 'old\n' } });
  commitAll(world.home.cwd);
  git(world.home.cwd, 'config', 'status.showUntrackedFiles', 'no');
  const tree = world.path('.claude/worktrees/job');
  const started = await world.tandem(['start', '--name', 'job', '--worktree', 'Go']);
  expect(started.stderr).toContain(`begins at ${git(world.home.cwd, 'rev-parse', '--short', 'HEAD')} (Work)`);
  await ok(world, 'wait', 'job');
  expect(await refused(world, 'rm', 'job')).toContain('It is live');
  await ok(world, 'stop', 'job');

  world.write(join(tree, '.env'), 'A=1');
  world.write(join(tree, 'made'), 'new');
  expect(await refused(world, 'rm', 'job')).toMatch(/uncommitted changes in .*: made\./);
  commitAll(tree);
  world.write(join(tree, 'draft'), 'new');
  expect(await ok(world, 'ls', '--all')).toContain('1 uncommitted, 1 ahead');
  rmSync(join(tree, 'draft'));
  expect(await refused(world, 'rm', 'job')).toContain('1 commit on no other branch');
  git(world.home.cwd, 'merge', 'worktree-job');
  git(tree, 'update-index', '--assume-unchanged', 'kept');
  expect(await refused(world, 'rm', 'job')).toContain(': kept.');
  git(tree, 'update-index', '--no-assume-unchanged', 'kept');
  git(tree, 'switch', '--detach');
  git(tree, 'commit', '--allow-empty', '--message=Detached');
  expect(await refused(world, 'rm', 'job')).toContain('1 commit on no other branch');
  git(tree, 'switch', 'worktree-job');

  const { code, stdout, stderr } = await world.tandem(['rm', 'nobody', 'job']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('There is no session "nobody"')]);
  expect(stdout).toMatch(
    /^Removed the worktree .* and the branch worktree-job\. These ignored files went with it: \.env\n$/,
  );
  expect([existsSync(tree), git(world.home.cwd, 'branch', '--list', 'worktree-*')]).toEqual([false, '']);
  expect(await ok(world, 'log', 'job')).toContain('Done.');
  expect(await refused(world, 'rm', 'job')).toContain('removed already');
});

test("rm leaves a worktree that is the user's own", async () => {
  const world = await scene(replies());
  commitAll(world.home.cwd);
  git(world.home.cwd, 'worktree', 'add', '../mine');
  await shell(world, 'cd ../mine; tandem start --name job Go && tandem wait job && tandem stop job');
  expect(await refused(world, 'rm', 'job')).toContain('no worktree of its own');
});
