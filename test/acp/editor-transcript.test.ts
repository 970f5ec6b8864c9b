import { appendFileSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replies, type Scene, type Session, scene, text, toolUse, until } from '../support/index.ts';

const projectFolder = ({ home }: Scene) => join(home.configDir, 'projects', home.cwd.replace(/[^a-zA-Z0-9]/g, '-'));
const transcriptOf = (world: Scene, id: string) => join(projectFolder(world), `${id}.jsonl`);
const usersWords = (session: Session) =>
  session
    .updates('user_message_chunk')
    .map(({ content }) => (content.type === 'text' ? content.text.trim() : content.type));

test('an editor sees each call with its diff or output, and a later load shows the same', async () => {
  const path = (name: string) => world.path(name);
  const world: Scene = await scene(
    replies(
      () => [toolUse('Read', { file_path: path('a.txt') })],
      () => [toolUse('Edit', { file_path: path('a.txt'), old_string: 'five', new_string: '5' })],
      () => [toolUse('Write', { file_path: path('a.txt'), content: 'gone\n' })],
      [toolUse('Bash', { command: "echo '```'; exit 3" })],
      [text('Looked.')],
      [toolUse('Bash', { command: 'touch begun; sleep 600' })],
    ),
    { files: { 'a.txt': 'one\ntwo\nthree\nfour\nfive\n' } },
  );
  const live = await world.session();
  const buffer = { type: 'resource', resource: { uri: 'file:///notes.ts', text: 'unsaved' } } as const;
  const turn = live.prompt([{ type: 'text', text: 'Look at' }, buffer]);

  const edit = await live.nextCard();
  const hunk = {
    type: 'diff',
    path: path('a.txt'),
    oldText: 'two\nthree\nfour\nfive\n',
    newText: 'two\nthree\nfour\n5\n',
  };
  expect(edit.toolCall).toMatchObject({ kind: 'edit', locations: [{ path: path('a.txt'), line: 5 }] });
  expect(edit.toolCall?.content).toContainEqual(hunk);
  edit.choose('allow_once');
  const write = await live.nextCard();
  const overwrite = { ...hunk, oldText: 'one\ntwo\nthree\nfour\n5\n', newText: 'gone\n' };
  expect(write.toolCall?.content).toContainEqual(overwrite);
  write.choose('allow_once');
  (await live.nextCard()).choose('allow_once');
  await turn;
  const calls = live.toolCalls();
  expect(calls).toMatchObject([
    { title: 'Read a.txt', kind: 'read', status: 'completed', rawOutput: { output: expect.stringContaining('three') } },
    { title: 'Edit a.txt', status: 'completed', content: [hunk] },
    { title: 'Write a.txt', status: 'completed', content: [overwrite] },
    { kind: 'execute', status: 'failed', rawOutput: { output: '```', exitCode: 3 } },
  ]);

  await live.request('session/set_config_option', { configId: 'model', value: 'sonnet' });
  const cancelled = live.prompt('Wait');
  (await live.nextCard()).choose('allow_once');
  await until(() => existsSync(path('begun')));
  live.cancel();
  await cancelled;
  await live.prompt('Enough');
  expect(live.text()).not.toContain('did not count');
  await live.close();

  const loaded = await (await world.editor()).loadSession(live.id);
  const isChoice = (part: object) => JSON.stringify(part).includes('→ Chose');
  expect(loaded.toolCalls().flatMap(({ content }) => content?.filter(isChoice))).toHaveLength(4);
  expect(
    loaded.toolCalls().map((call) => ({ ...call, content: call.content?.filter((part) => !isChoice(part)) })),
  ).toMatchObject([...calls, { title: 'touch begun; sleep 600', status: 'failed' }]);
  expect(loaded.text()).toBe('Looked.Interrupted.Done.');
  expect(usersWords(loaded)).toEqual(['Look at [notes.ts]', 'Wait', 'Enough']);
});

test('a transcript that is damaged while the session runs costs only the damage', async () => {
  const world = await scene(({ prompt, results }) =>
    results.length > 0 ? [text('Ran.')] : [toolUse('Bash', { command: `echo ${prompt}` })],
  );
  const session = await world.session();
  const transcript = transcriptOf(world, session.id);
  await session.prompt('one');
  appendFileSync(transcript, 'not JSON\n{"type":"novelty"}\n{"parentUuid":"half a rec');
  await session.prompt('two');
  truncateSync(transcript, readFileSync(transcript).indexOf('"echo two"'));
  await session.prompt('three');

  expect(session.toolCalls().map(({ title, status }) => `${title} ${status}`)).toEqual(
    ['one', 'two', 'three'].map((word) => `echo ${word} completed`),
  );
  expect(session.text().match(/Ran\./g)).toHaveLength(3);
  await session.close();
  expect(usersWords(await (await world.editor()).loadSession(session.id))).toEqual(['one', 'two', 'three']);
});
