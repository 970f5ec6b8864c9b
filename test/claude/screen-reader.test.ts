import { expect, test } from 'vitest';
import { ask, echo, hold, replies, scene, text, toolUse, until, WHICH_DATABASE } from '../support/index.ts';
import { PIXEL } from '../support/stories.ts';

test('in screen reader mode a startup dialog, a question, a permission, an image and cancel all work', async () => {
  const script = replies(
    [text('Why.'), ask(WHICH_DATABASE)],
    [toolUse('Bash', { command: 'touch made' })],
    [text('done')],
    [text('Working.\n'), hold()],
  );
  const world = await scene(script, { trusted: false, env: { CLAUDE_AX_SCREEN_READER: '1' } });
  const session = await world.session({ profile: 'zed' });
  const turn = session.prompt([
    { type: 'text', text: 'Look\nat this' },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  ]);
  const trust = await session.nextCard();
  expect(JSON.stringify(trust.params)).toContain('Trust this folder?');
  trust.choose('Yes, I trust this folder');
  (await session.nextCard()).submit({ question_0: 'SQLite' });
  (await session.nextCard()).choose('allow_once');
  await turn;
  expect(world.model.requests[0]?.blocks.filter(({ type }) => type === 'image')).toHaveLength(1);
  expect(world.model.requests[1]?.results[0]?.text).toContain('"SQLite"');
  expect(world.read('made')).toBe('');

  const claudes = world.claudes();
  const held = session.prompt('Go on');
  await until(() => session.text().includes('Working.'));
  session.cancel();
  expect(await held).toMatchObject({ stopReason: 'cancelled' });
  expect([session.cards().length, world.claudes()]).toEqual([3, claudes]);
});

test('in screen reader mode the mode, the model, panels and lists work in one Claude', async () => {
  const world = await scene(echo, { settings: {} });
  const session = await world.session({ args: ['--', '--ax-screen-reader'] });
  await session.prompt('keep this');
  const claudes = world.claudes();
  await session.setMode('plan');
  await session.request('session/set_config_option', { configId: 'model', value: 'sonnet' });
  await session.prompt('/effort low');
  await session.prompt('regretted');
  expect(world.model.requests.at(-1)?.texts.join()).toMatch(/plan mode is active/i);
  expect(world.model.requests.at(-1)?.body).toMatchObject({
    model: expect.stringContaining('sonnet'),
    output_config: { effort: 'low' },
  });

  const after = session.mark();
  await session.prompt('/status');
  expect(session.text({ after })).toMatch(/Session ID:.*Model:/s);
  expect(session.text({ after })).not.toContain('regretted');
  await session.prompt('/config');
  expect(session.text({ after })).toMatch(/auto-compact/i);

  const rewinding = session.prompt('/rewind');
  (await session.nextCard()).choose('regretted');
  (await session.nextCard()).choose('Restore conversation');
  await rewinding;
  await session.prompt('go on');
  expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).not.toContain('Heard: regretted');
  expect([session.cards().length, world.claudes()]).toEqual([2, claudes]);
  expect(world.read(`${world.home.configDir}/settings.json`)).toBe('{}');
});

test("Claude's pause for its banner is kept only where a terminal can read that out", async () => {
  const note = { type: 'command', command: 'echo "pause $CLAUDE_AX_STARTUP_QUIET_MS." >> starts' };
  const world = await scene(echo, { settings: { axScreenReader: true, hooks: { SessionStart: [{ hooks: [note] }] } } });
  await (await world.session({ mode: null })).prompt('Hello');
  world.terminal(['run']);
  await until(() => world.read('starts')?.match(/pause/g)?.length === 2);
  expect(world.read('starts')).toBe('pause 0.\npause .\n');
});
