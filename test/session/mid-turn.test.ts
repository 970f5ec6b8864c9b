import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  apiError,
  drive,
  hold,
  type ModelRequest,
  mcpServer,
  replies,
  scene,
  text,
  toolUse,
  until,
} from '../support/index.ts';

const END_TURN = { stopReason: 'end_turn' };

describe('while a subagent waits on a card', () => {
  function delegating({ firstPrompt, prompt, results }: ModelRequest) {
    if (firstPrompt === 'sub-job')
      return results.length ? [text('Done.')] : [text('I need a file.'), toolUse('Bash', { command: 'touch made' })];
    if (prompt === 'Delegate')
      return [toolUse('Agent', { description: 'Look', prompt: 'sub-job', subagent_type: 'general-purpose' })];
    return [text('Heard.')];
  }

  test('the card has its words, and a message goes to the main conversation', async () => {
    const world = await scene(delegating);
    const session = await world.session();
    const first = session.prompt('Delegate');
    const card = await session.nextCard();
    expect(JSON.stringify(card.toolCall?.content)).toContain('I need a file');
    expect((await world.tandem(['permit', 'ls'])).stdout).toContain('> I need a file.');

    expect(await Promise.all([first, session.prompt('Change course')])).toMatchObject([END_TURN, END_TURN]);
    const main = world.model.requests.filter(({ firstPrompt }) => firstPrompt === 'Delegate');
    expect(main.filter(({ blocks }) => JSON.stringify(blocks).includes('Change course'))).toHaveLength(1);
    expect(world.read('made')).toBeUndefined();
  });

  test('an API error of the main conversation is shown, and leaves the card open', async () => {
    const failure = hold();
    const isMade = (): boolean => existsSync(join(session.home.cwd, 'made'));
    const session = await drive(async (request) => {
      if (request.firstPrompt !== 'Delegate' || request.results.length === 0 || isMade()) return delegating(request);
      await failure.enter();
      return apiError(400, 'Too much');
    });
    await session.send('Delegate');
    const card = await session.nextCard('permission');
    failure.release();
    await until(() => session.events.some((event) => event.type === 'notice' && event.text.includes('Too much')));
    await session.allow(card);
    expect(await session.turnEnd()).toMatchObject(END_TURN);
    const calls = new Map(session.events.flatMap((event) => (event.type === 'tool' ? [[event.id, event.status]] : [])));
    expect([isMade(), [...calls.values()]]).toEqual([true, ['completed', 'completed']]);
  });
});

test.each(['a refusal', 'a prompt'])("the words of %s on a server's form reach Claude's next request", async (how) => {
  const settings = { permissions: { allow: ['mcp__test__elicit'] } };
  const world = await scene(replies([toolUse('mcp__test__elicit', {})]), { settings });
  const session = await world.session({ profile: 'zed', mcpServers: [mcpServer()] });
  const turn = session.prompt('Deploy');
  await session.nextCard();
  await (how === 'a prompt'
    ? session.prompt('Use staging')
    : world.tandem(['permit', 'deny', '--message', 'Use staging']));
  await turn;
  expect(world.model.requests).toHaveLength(2);
  expect(JSON.stringify(world.model.requests[1]?.blocks)).toMatch(/decline.*Use staging/);
});

test("a command waits for the turn, answers no card, and never writes the user's settings", async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'touch made' })]));
  const settingsFile = join(world.home.configDir, 'settings.json');
  const before = world.read(settingsFile);
  const session = await world.session();
  const turn = session.prompt('Run it');
  const card = await session.nextCard();
  await session.request('_session/steering', { prompt: [{ type: 'text', text: '/effort low' }] });
  const command = session.prompt('\u200b/model sonnet');
  card.choose('allow_once');
  await Promise.all([turn, command]);
  await expect(session.prompt('/effort banana')).rejects.toThrow('There is no effort "banana"');

  await session.prompt('And now?');
  const { model, body } = world.model.requests.at(-1) as ModelRequest;
  expect([model, body.output_config]).toMatchObject([expect.stringContaining('sonnet'), { effort: 'low' }]);
  expect(JSON.stringify(body.messages)).not.toContain('/effort low');
  expect([world.read('made'), world.read(settingsFile)]).toEqual(['', before]);
});
