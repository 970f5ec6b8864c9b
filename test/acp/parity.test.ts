import type { NewSessionResponse } from '@agentclientprotocol/sdk';
import { expect, test } from 'vitest';
import { picker, userText } from '../support/clients.ts';
import { echo, hold, message, replies, scene, text, thinking, toolUse, until } from '../support/index.ts';
import { mutant } from '../support/mutant.ts';

test("a prompt's response has the tokens of its own turn, and a row shows while Claude thinks", async () => {
  const usage = { input_tokens: 100, output_tokens: 7, cache_read_input_tokens: 20 };
  const pondering = hold();
  const read = toolUse('Read', { file_path: '/dev/null/none' });
  const world = await scene(
    replies(
      message([text('Looking.'), read], { usage }),
      message([text('Nothing.')], { usage }),
      message([thinking('Herons…'), pondering, text('Seven.')], { usage }),
    ),
  );
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  const prompt = (words: string) => session.request('session/prompt', { prompt: [{ type: 'text', text: words }] });
  expect((await prompt('Look')).usage).toEqual({
    totalTokens: 254,
    inputTokens: 200,
    outputTokens: 14,
    cachedReadTokens: 40,
    cachedWriteTokens: 0,
  });

  const after = session.mark();
  const turn = prompt('Count');
  await until(() => session.toolCalls({ after }).length > 0);
  expect(session.toolCalls({ after })).toMatchObject([{ kind: 'think', title: 'Thinking', status: 'in_progress' }]);
  pondering.release();
  expect((await turn).usage).toMatchObject({ totalTokens: 127 });
  expect(session.toolCalls({ after })).toMatchObject([{ status: 'completed' }]);
  expect([session.thoughts(), session.text({ after }).trim()]).toEqual(['Herons…', 'Seven.']);
});

test('fast mode, the model and the effort hold for one session, also when it is loaded or forked', async () => {
  const world = await scene(echo, { settings: {} });
  const session = await world.session({ mode: 'auto' });
  const set = (configId: string, value: string) => session.request('session/set_config_option', { configId, value });
  const lastRequest = () => world.model.requests.at(-1);
  await expect(set('fast', 'on')).rejects.toThrow('no fast mode');
  await set('model', 'fable');
  await set('fast', 'on');
  await session.prompt('one');
  expect(lastRequest()?.body.speed).toBe('fast');
  expect(picker(session, 'fast')?.currentValue).toBe('on');
  expect(session.text()).toBe('Heard: one');

  await session.prompt('/model claude-sonnet-4-5[1m]');
  await session.prompt('two');
  expect(session.text()).toMatch(/does not offer Auto mode.*so the mode is Manual/);
  await until(() => session.text().includes('Fast mode is off'));
  expect([picker(session, 'mode')?.currentValue, picker(session, 'fast')]).toEqual(['default', undefined]);
  const fork = await session.request<NewSessionResponse>('session/fork', { cwd: world.home.cwd });
  expect(fork.configOptions).toContainEqual(expect.objectContaining({ currentValue: 'claude-sonnet-4-5[1m]' }));

  await set('model', 'fable');
  await set('effort', 'low');
  await session.close();
  const loaded = await (await world.editor({ profile: 'zed' })).loadSession(session.id);
  expect(loaded.info.configOptions?.map(({ currentValue }) => currentValue).slice(1)).toEqual(['fable', 'low', true]);
  await loaded.prompt('three');
  expect(lastRequest()?.body).toMatchObject({
    model: expect.stringContaining('fable'),
    output_config: { effort: 'low' },
    speed: 'fast',
  });
  expect(world.read(`${world.home.configDir}/settings.json`)).toBe('{}');
});

test('a load or a fork straight after /rewind leaves the rewound turns out', async () => {
  const world = await scene(echo);
  const session = await world.session();
  for (const prompt of ['kept', 'dropped']) await session.prompt(prompt);
  const after = session.mark();
  const rewinding = session.prompt('/rewind');
  (await session.nextCard()).choose('dropped');
  (await session.nextCard()).choose('Restore conversation');
  expect(await rewinding).toEqual({ stopReason: 'end_turn' });
  expect(JSON.stringify(session.updates('agent_message_chunk', { after })) + userText(session)).not.toMatch(/reload/i);

  const fork = await session.request<NewSessionResponse>('session/fork', { cwd: world.home.cwd });
  const other = await world.editor();
  const joined = await other.loadSession(session.id);
  const forked = await other.loadSession(fork.sessionId);
  for (const view of [joined, forked])
    expect([userText(view), view.text().trim()]).toEqual(['kept', 'Heard: kept\n\nThe conversation was rewound.']);
  await forked.prompt('next');
  expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toMatch(/^(?!.*Heard: dropped).*Heard: kept/);
});

test('fast mode goes by the model that was just picked, although the event of that is still on its way', async () => {
  const world = await scene(echo);
  const late = '$&.then((events) => new Promise((resolve) => setTimeout(resolve, 500, events)))';
  const command = await mutant(world, ['host/server/connection.ts', 'eventLog.read(from, gone.signal)', late]);
  const session = await world.session({ command, mode: null });
  await session.request('session/set_config_option', { configId: 'model', value: 'fable' });
  await session.request('session/set_config_option', { configId: 'fast', value: 'on' });
  await session.prompt('one');
  expect(world.model.requests.at(-1)?.body.speed).toBe('fast');
});
