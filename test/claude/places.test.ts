import { execFileSync } from 'node:child_process';
import { chownSync, cpSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import type { NewSessionResponse } from '@agentclientprotocol/sdk';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readSettings } from '../../src/claude/install/settings.ts';
import { projectFolder } from '../../src/claude/transcript/file/locations.ts';
import { CLAUDE, echo, pong, replies, type Scene, scene, text, toolUse, until } from '../support/index.ts';

// Where Claude Code reads and writes, each held against the real one.

/** Runs a plain `claude` in this folder, and gives the transcript's path and the variables that a hook saw. */
async function observe(world: Scene, folder: string) {
  const seen = join(world.home.root, 'seen');
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `cat >${seen}.json; env >${seen}` }] }] };
  const command = ['/bin/sh', '-c', 'cd "$0" && exec "$@"', folder, CLAUDE];
  await world.tandem(['-p', 'hello', '--settings', JSON.stringify({ hooks })], { command });
  const variables = [...(world.read(seen) ?? '').matchAll(/^(FROM_\w+)=(.*)$/gm)].map(([, name, value]) => [
    name,
    value,
  ]);
  const transcript: string = JSON.parse(world.read(`${seen}.json`) ?? '').transcript_path;
  return { transcript, variables: Object.fromEntries(variables) };
}

const COMMITTED = 'git init main && git -C main -c user.name=a -c user.email=a@a commit --allow-empty -m first';

test.for([
  { where: 'a subfolder', setUp: 'git init main', cwd: 'main/a/b', read: ['main/a/b', 'main'], unread: ['main/a'] },
  {
    where: 'a worktree',
    setUp: `${COMMITTED} && git -C main worktree add ../linked`,
    cwd: 'linked/a',
    read: ['linked/a', 'main'],
    unread: ['linked'],
  },
  { where: 'a home folder under Git', setUp: 'git init home', cwd: 'home/a', read: ['home/a'], unread: ['home'] },
  {
    where: "another user's repository",
    setUp: 'git init main',
    cwd: 'main/a',
    read: ['main/a'],
    unread: ['main'],
    owner: 1234,
  },
])('the local settings of $where', async ({ setUp, cwd, read, unread, owner }, { skip }) => {
  skip(owner !== undefined && process.getuid?.() !== 0, 'only root can give a folder away');
  const world = await scene(pong);
  const { root, env } = world.home;
  execFileSync('/bin/sh', ['-c', setUp], { cwd: root, env, stdio: 'ignore' });
  const nameOf = (folder: string) => `FROM_${folder.replaceAll('/', '_')}`;
  for (const folder of [...read, ...unread]) {
    const settings = { env: { [nameOf(folder)]: 'read', FROM_WINNER: folder } };
    world.write(join(root, folder, '.claude/settings.local.json'), JSON.stringify(settings));
  }
  if (owner) chownSync(join(root, 'main'), owner, owner);

  const expected = { ...Object.fromEntries(read.map((folder) => [nameOf(folder), 'read'])), FROM_WINNER: read.at(-1) };
  expect((await observe(world, join(root, cwd))).variables).toEqual(expected);
  expect(readSettings(join(root, cwd), env).merged.env).toEqual(expected);
});

test.each([
  ['a name that is chosen', 'my_Project-1'],
  ['a decomposed accent, and a chosen name that is not plain', 'my.project'],
])("the transcripts' folder with %s", async (_, name) => {
  const world = await scene(pong, { folder: 'cafe\u0301', env: { CLAUDE_CODE_PROJECT_DIR_NAME: name } });
  vi.stubEnv('CLAUDE_CONFIG_DIR', world.home.configDir).stubEnv('CLAUDE_CODE_PROJECT_DIR_NAME', name);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(projectFolder(world.home.cwd)).toBe(dirname((await observe(world, world.home.cwd)).transcript));
});

test("a command's output streams under a chosen folder name, and has the USER that the editor did not pass", async () => {
  const command = 'echo "I am $USER."; until [ -e done ]; do sleep 0.1; done';
  const world = await scene(replies([toolUse('Bash', { command })], [text('Over.')]), {
    env: { CLAUDE_CODE_PROJECT_DIR_NAME: 'chosen' },
    settings: { permissions: { allow: ['Bash'] } },
  });
  const editor = await world.editor({ profile: 'zed' });
  const session = await editor.newSession({ onCard: (card) => card.choose('allow') });
  const turn = session.prompt('Run it');
  await until(() => JSON.stringify(editor.frames).includes(`I am ${userInfo().username}.`), 'live output');
  world.write('done', '');
  await turn;
});

test("a session's defaults and policies are those of its own environment", async () => {
  const permissions = { defaultMode: 'plan', disableAutoMode: 'disable' };
  const world = await scene(pong, { files: { '../other/settings.json': JSON.stringify({ permissions }) } });
  const _meta = { claudeCode: { options: { env: { CLAUDE_CONFIG_DIR: world.path('../other') } } } };
  const session = await world.session({ mode: null, _meta });
  expect(session.info.modes?.currentModeId).toBe('plan');
  await expect(session.setMode('auto')).rejects.toThrow('turn off the mode "Auto"');
});

test('a fork stays in the config folder that its original was given', async () => {
  const world = await scene(echo);
  const other = world.path('../other');
  cpSync(world.home.configDir, other, { recursive: true });
  const _meta = { claudeCode: { options: { env: { CLAUDE_CONFIG_DIR: other } } } };
  const session = await world.session({ _meta });
  await session.prompt('first');
  const { sessionId } = await session.request<NewSessionResponse>('session/fork', { cwd: world.home.cwd, _meta });
  await session.editor.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'second' }] });
  expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toMatch(/Heard: first.*second/);
});
