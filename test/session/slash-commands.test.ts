import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLAUDES, drive, type ModelRequest, replies, scene, text, toolUse, until } from '../support/index.ts';

const echo = ({ prompt }: ModelRequest) => [text(`re ${prompt.split('\n').at(-1)}`)];
const lastConversation = (requests: readonly ModelRequest[]) => JSON.stringify(requests.at(-1)?.body.messages);

test.each(CLAUDES)('on $version, panels come back as text, and /compact and /clear do their work', async ({ path }) => {
  const world = await scene(echo, { claude: path, files: { '.claude/commands/greet.md': 'Greet $ARGUMENTS' } });
  const session = await world.session();
  const replyTo = async (prompt: string) => {
    const after = session.mark();
    expect(await session.prompt(prompt), prompt).toMatchObject({ stopReason: 'end_turn' });
    return session.text({ after }).trim();
  };
  expect(await replyTo('/greet Ada')).toBe('re Greet Ada');
  expect(await replyTo('/status')).toMatch(/Session ID:.*Model:/s);
  expect(await replyTo('/usage')).toMatch(/cost/i);
  expect(await replyTo('/help')).toMatch(/shortcuts/i);
  expect(await replyTo('/config')).toMatch(/auto-compact/i);
  expect(await replyTo('/context')).toMatch(/tokens/);
  expect(await replyTo('/nosuch')).toMatch(/unknown/i);
  await expect(session.prompt('/login')).rejects.toThrow('claude auth login');
  expect(await replyTo('/compact')).toMatch(/compact/i);
  expect(await replyTo('heron')).toBe('re heron');
  await replyTo('/clear');
  expect(await replyTo('afresh')).toBe('re afresh');
  expect(lastConversation(world.model.requests)).not.toContain('heron');
  expect([session.cards(), session.updates('user_message_chunk')]).toEqual([[], []]);
});

test('/rewind is two cards, and restores the code and the conversation', async () => {
  const file = (): string => join(session.home.cwd, 'a.txt');
  const write = () => [toolUse('Write', { file_path: file(), content: 'a' })];
  const session = await drive(replies(echo, write, echo, echo, echo), { mode: 'acceptEdits' });
  const prompts = ['keep this', 'write the file', 'and more'];
  for (const prompt of prompts) await session.send(prompt).then(() => session.turnEnd());
  expect(existsSync(file())).toBe(true);
  await session.send('/rewind');
  const points = await session.nextCard('dialog');
  expect(points.options.map(({ label }) => label)).toEqual(expect.arrayContaining(prompts));
  await session.answer(points, 'write the file');
  await session.answer(await session.nextCard('dialog'), 'Restore code and conversation');
  await session.turnEnd();
  await session.send('go on');
  const { requests } = session.model;
  await until(() => /^go on$/m.test(requests.at(-1)?.prompt ?? ''));
  expect(existsSync(file())).toBe(false);
  expect(lastConversation(requests)).toContain('keep this');
  expect(lastConversation(requests)).not.toContain('write the file');
});

test.each(CLAUDES)(
  "on $version, the model and effort change in the running Claude, and never in the user's settings",
  async ({ path }) => {
    const world = await scene(echo, { claude: path, settings: {} });
    const session = await world.session();
    const claudes = () =>
      world
        .processes()
        .flatMap(({ isClaude, pid, command }) => (isClaude && command.includes('--settings=') ? pid : []));
    await session.prompt('one');
    const before = claudes();
    await session.request('session/set_config_option', { configId: 'model', value: 'sonnet' });
    await session.prompt('/effort low');
    const after = session.mark();
    await session.prompt('two');
    expect(world.model.requests.at(-1)?.body).toMatchObject({
      model: expect.stringContaining('sonnet'),
      output_config: { effort: 'low' },
    });
    expect(session.text({ after }).trim()).toBe('re two');

    const picking = session.prompt('/model');
    (await session.nextCard()).choose(/^Haiku/);
    (await session.nextCard()).choose(/^Yes/);
    await picking;
    await session.prompt('three');
    expect(world.model.requests.at(-1)?.model).toContain('haiku');
    await until(() =>
      JSON.stringify(session.updates('config_option_update').at(-1)).match(/"currentValue":"[^"]*haiku/),
    );
    expect(claudes()).toEqual(before);
    expect(world.read(join(world.home.configDir, 'settings.json'))).toBe('{}');
  },
);
