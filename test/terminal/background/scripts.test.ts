import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll } from '../../support/git.ts';
import { examplesIn } from '../../support/guide.ts';
import { hold, pong, replies, scene, text, toolUse, until } from '../../support/index.ts';
import { listed, ok, shell } from '../../support/shell.ts';
import { heard } from '../../support/together.ts';

const IS_LINUX = process.platform === 'linux';

test('--last prints the last message alone, and --timeout stops the turn with exit code 4', async () => {
  const looking = () => [text('Let me look first.'), toolUse('Bash', { command: 'pwd' })];
  const answer = [text('The answer.'), text('And more.')];
  const world = await scene(replies(looking, answer, looking, answer, [text(['Slow\n', hold()])]));
  expect(await ok(world, 'chat', '--last', '--keep-alive', '--name', 'job', 'Go')).toBe('The answer.\n\nAnd more.');
  expect(await ok(world, 'send', 'job', '--wait', '--last', 'Go')).toBe('The answer.\n\nAnd more.');

  const late = await world.tandem(['chat', '--session', 'job', '--timeout', '0.5', 'Go']);
  expect([late.code, late.stderr]).toEqual([4, expect.stringContaining('Stopped the turn at the timeout.')]);
  expect(await listed(world)).toMatchObject([{ state: 'idle', doing: 'Cancelled.' }]);
});

const SIGN_INS = [{}, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-made-up' }];

test.each(SIGN_INS)("the guide's recipe for CI runs from an empty home, twice, with %j", async (env) => {
  const world = await scene(() => [text('Looks fine.')], {
    onboarded: false,
    env,
    files: { a: 'old\n' },
  });
  commitAll(world.home.cwd);
  world.write('a', 'heron\n');
  commitAll(world.home.cwd);
  rmSync(world.home.configDir, { recursive: true });
  const [recipe = ''] = examplesIn('scripts.md', 'In CI');
  for (const requests of [1, 2]) {
    const { code, stderr } = await shell(world, recipe, { CLAUDE_CONFIG_DIR: undefined });
    expect([code, world.read('review.md'), heard(world, '+heron').length], stderr).toEqual([
      0,
      'Looks fine.\n',
      requests,
    ]);
  }
  expect(readFileSync(join(world.home.home, '.claude.json'), 'utf8')).not.toContain('"hasCompletedOnboarding": true');
});

test('--trust approves no key for someone who has set Claude Code up, and is not advised for that dialog', async () => {
  const world = await scene(pong, { env: { ANTHROPIC_API_KEY: 'sk-ant-another-made-up-key-0123456789' } });
  const { code, stderr } = await world.tandem(['chat', '--trust', 'Go']);
  expect([code, world.model.requests]).toEqual([1, []]);
  expect(stderr).toMatch(/API key/);
  expect(stderr).not.toContain('--trust');
});

test("a shell's pipe is read to its end, however long it is silent, and NULs separate lines", async () => {
  const world = await scene(pong);
  // The writer goes on only once Tandem has said that it waits.
  const slow = `(until grep -qs Waiting err; do sleep 0.1; done; printf 'a\\0heron\\0') | tandem chat Why 2> err`;
  expect(await shell(world, slow)).toMatchObject({ code: 0, stdout: 'pong\n' });
  expect(heard(world, 'heron')[0]?.texts.join()).toMatch(/\ba\n.*heron/);
});

test.runIf(IS_LINUX)('a pipe that the caller itself holds open and never writes to does not hang', async () => {
  const world = await scene(pong);
  const { code, stdout, stderr } = await shell(
    world,
    'mkfifo pipe; exec 3<>pipe 4>pipe; tandem chat Go < pipe 3>&- 4>&-; true',
  );
  expect([code, stdout, stderr]).toEqual([0, 'pong\n', expect.stringContaining('Nothing came on stdin')]);
});

test.runIf(IS_LINUX)('send leaves a loop its file, and says what it takes from a pipe', async () => {
  const world = await scene(pong, { files: { list: 'one\ntwo\n' } });
  await ok(world, 'start', '--name', 'job');
  await shell(world, 'while read word; do tandem send job --wait "Say $word"; done < list');
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['Say one', 'Say two']);
  const piped = await shell(world, 'cat list | while read word; do tandem send job "Say $word"; done');
  expect(piped.stderr).toContain('Attached 1 line from stdin. In a "while read" loop, add "< /dev/null".');
});

test('Claude reads a large piped diff with no permission, and no other file of Tandem', async () => {
  const world = await scene(({ prompt, results }) => {
    const copy = /@(\S+)/.exec(prompt)?.[1];
    if (copy) return [toolUse('Read', { file_path: copy, offset: 20_000, limit: 2 })];
    const other = /(\S+)attachments/.exec(JSON.stringify(world.model.requests[0]?.prompt).replace(/.*@/, ''))?.[1];
    return results[0]?.text.includes('heron')
      ? [toolUse('Read', { file_path: `${other}1/settings.json` })]
      : [text('No.')];
  });
  const input = '+ a line with a heron\n'.repeat(21_000);
  const { code, stderr } = await world.tandem(['chat', 'Review', '--', '--permission-mode', 'manual'], { input });
  expect(world.model.requests[1]?.results[0]?.text).toContain('heron');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Refused a permission card.*settings\.json/)]);
});

test("the guide's loop takes each session as it gets ready, and stop --all ends them", async () => {
  const slow = hold();
  const world = await scene(({ prompt }) =>
    prompt.includes('login') ? [slow, text('Login done.')] : [text('Docs done.')],
  );
  commitAll(world.home.cwd);
  const [, loop = ''] = examplesIn('scripts.md', 'In the background');
  const ran = shell(world, `exec > out; ${loop}`);
  await until(() => world.read('out')?.includes('Docs done.'), 'the first to be taken');
  slow.release();
  expect((await ran).code).toBe(0);
  expect(world.read('out')?.match(/\w+ done/g)).toEqual(['Docs done', 'Login done']);
  expect((await ok(world, 'stop', '--all')).match(/Stopped session/g)).toHaveLength(2);
  expect(await listed(world)).toEqual([]);
});
