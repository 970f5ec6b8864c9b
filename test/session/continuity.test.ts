import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import type { ListSessionsResponse } from '@agentclientprotocol/sdk';
import { expect, test } from 'vitest';
import { KEYS, type ModelRequest, type Scene, type Session, scene, text, toolUse, until } from '../support/index.ts';
import { PIXEL } from '../support/stories.ts';

const heard = ({ prompt }: ModelRequest) => [text(`Heard ${prompt.split('\n').at(-1)}.`)];

async function reload(world: Scene, session: Session) {
  await session.editor.close();
  await until(() => world.processes().length === 0);
  return (await world.editor()).loadSession(session.id);
}

test('a loaded session shows the mode and the model that it goes on in', async () => {
  const script = (request: ModelRequest) =>
    request.prompt === 'Touch' ? [toolUse('Bash', { command: 'touch made' })] : heard(request);
  const world = await scene(script);
  const first = await world.session({ mode: 'acceptEdits' });
  await first.request('session/set_model', { modelId: 'sonnet' });
  await first.prompt('one');

  const loaded = await reload(world, first);
  expect(loaded.info).toMatchObject({ modes: { currentModeId: 'acceptEdits' }, models: { currentModelId: 'sonnet' } });
  await loaded.prompt('Touch');
  expect([world.read('made'), world.model.requests.at(-1)?.model]).toEqual(['', expect.stringContaining('sonnet')]);
  expect(loaded.updates('current_mode_update').filter(({ currentModeId }) => currentModeId !== 'acceptEdits')).toEqual(
    [],
  );
});

test('the conversation is followed into a worktree, and loads whole', async () => {
  const script = (request: ModelRequest) =>
    request.prompt === 'Move' ? [toolUse('EnterWorktree', { name: 'feature' })] : heard(request);
  const world = await scene(script, { files: { 'a.txt': 'a' } });
  const commit = 'git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first';
  execFileSync('sh', ['-c', commit], { cwd: world.home.cwd, env: world.home.env });
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  for (const prompt of ['one', 'Move', 'two']) await session.prompt(prompt);
  expect(session.toolCalls()).toMatchObject([{ status: 'completed' }]);

  const loaded = await reload(world, session);
  await loaded.prompt('three');
  expect(loaded.text().match(/one|two|three/g)).toEqual(['one', 'two', 'three']);
  expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toContain('Heard two');
});

test('after /branch the conversation replays and lists once', async () => {
  const world = await scene(heard);
  const session = await world.session();
  for (const prompt of ['one', '/branch', 'two']) await session.prompt(prompt);
  const loaded = await reload(world, session);
  expect(loaded.text().match(/Heard \w+/g)).toEqual(['Heard one', 'Heard two']);
  const { sessions } = await loaded.editor.request<ListSessionsResponse>('session/list', {});
  expect(sessions.map(({ sessionId }) => sessionId)).toEqual([session.id]);
});

test("a terminal's left arrow stays in the conversation, and its draft keeps an image through a prompt and a restart", async () => {
  const world = await scene(heard);
  writeFileSync(world.path('pixel.png'), Buffer.from(PIXEL, 'base64'));
  const session = await world.session();
  await session.prompt('one');
  const terminal = world.terminal(['attach']);
  await terminal.shows(/Heard one/);
  terminal.type(`${KEYS.left}look at `);
  await terminal.shows(/❯.look at/);
  terminal.paste(world.path('pixel.png'));
  await terminal.shows(/\[Image #1\]/);

  await session.prompt('two');
  expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toContain('Heard one');
  await terminal.shows(/Heard two[\s\S]*look at.*\[Image #\d\]/);
  await session.setMode('dontAsk');
  await terminal.shows(/look at.*\[Image #\d\][\s\S]*don.t ask on/);
  terminal.type(KEYS.enter);
  const { blocks } = await until(() => world.model.requests.find(({ prompt }) => prompt.includes('look at')));
  expect(blocks.filter(({ type }) => type === 'image')).toHaveLength(1);
});
