import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROFILES, picker } from '../support/clients.ts';
import {
  CLAUDE,
  hold,
  KEYS,
  pong,
  replies,
  type Scene,
  type Session,
  scene,
  text,
  toolUse,
  until,
} from '../support/index.ts';

const set = (session: Session, configId: string, value: string) =>
  session.request('session/set_config_option', { configId, value });
const commands = (session: Session) => session.updates('available_commands_update').at(-1)?.availableCommands ?? [];

function lastAsked(world: Scene) {
  const { model, output_config } = world.model.requests.at(-1)?.body ?? {};
  return { model, effort: (output_config as { effort?: string } | undefined)?.effort };
}

describe.each(PROFILES)('in a %s client', (profile) => {
  test("a session starts with the user's defaults, and a pick holds for it alone", async () => {
    const settings = { model: 'sonnet', permissions: { defaultMode: 'plan' } };
    const files = { '.claude/settings.json': JSON.stringify({ effortLevel: 'low' }) };
    const world = await scene(replies([text('Remember the heron.')]), { settings, files });
    // Claude Code offers, once, to make Auto the default.
    const session = await world.session({ profile, mode: null, onCard: (card) => card.choose(/^No, keep/) });
    await until(() => picker(session, 'model')?.values.includes('opus'));
    expect(picker(session, 'mode')).toMatchObject({ category: 'mode', currentValue: 'plan' });
    expect(picker(session, 'model')).toMatchObject({ category: 'model', currentValue: 'sonnet' });
    expect(picker(session, 'effort')).toMatchObject({ category: 'thought_level', currentValue: 'low' });
    await session.prompt('One');
    expect(lastAsked(world)).toEqual({ model: expect.stringContaining('sonnet'), effort: 'low' });

    if (profile === '0.4.5') await session.request('session/set_model', { modelId: 'opus' });
    else await set(session, 'model', 'opus');
    expect(await set(session, 'effort', 'high')).toMatchObject({
      configOptions: [{ currentValue: 'plan' }, { currentValue: 'opus' }, { currentValue: 'high' }],
    });
    await session.prompt('Two');
    expect(lastAsked(world)).toEqual({ model: expect.stringContaining('opus'), effort: 'high' });
    expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toContain('Remember the heron.');
    expect(picker(session, 'model')?.currentValue).toBe('opus');

    for (const [configId, known] of Object.entries({ mode: 'plan', model: 'opus', effort: 'high', colour: 'model' })) {
      const refusal = { code: -32602, message: expect.stringMatching(`Pick one of: .*${known}`) };
      await expect(set(session, configId, 'warp')).rejects.toMatchObject(refusal);
    }

    const { info } = await session.editor.newSession({ mode: null });
    expect(info).toMatchObject({
      modes: {
        currentModeId: 'plan',
        availableModes: expect.arrayContaining([expect.objectContaining({ id: 'auto' })]),
      },
      models: {
        currentModelId: 'sonnet',
        availableModels: expect.arrayContaining([expect.objectContaining({ modelId: 'opus' })]),
      },
    });
    expect(JSON.parse(readFileSync(join(world.home.configDir, 'settings.json'), 'utf8'))).toEqual(settings);
  });

  test('a mode picked in mid-turn holds from the next call, and approves nothing that waits', async () => {
    const thought = hold();
    const write = (name: string) => toolUse('Write', { file_path: world.path(name), content: name });
    const world = await scene(
      replies(
        () => [text('Hmm.\n'), thought, write('unasked')],
        () => [toolUse('Bash', { command: 'touch ../waiting' })],
      ),
    );
    const session = await world.session({ profile });
    const turn = session.prompt('Go');
    await thought.reached;
    await session.setMode('acceptEdits');
    thought.release();

    const card = await session.nextCard();
    expect(world.read('unasked')).toBe('unasked');
    expect(card.toolCall?.kind).toBe('execute');
    await session.setMode('default');
    card.choose('reject_once');
    await turn;
    expect(world.read('../waiting')).toBeUndefined();
    expect(session.updates('current_mode_update').at(-1)?.currentModeId).toBe('default');
  });

  test("the commands are Claude Code's, and the project's once the folder is trusted", async () => {
    const files = {
      '.claude/commands/greet.md': '---\ndescription: Say hello\nargument-hint: <name>\n---\nGreet $ARGUMENTS',
    };
    const world = await scene(undefined, { files, trusted: false });
    const session = await world.session({ profile, onCard: (card) => card.choose(/^yes/i) });
    const names = await until(() => commands(session).length > 0 && commands(session).map(({ name }) => name));
    expect(names).toEqual(expect.arrayContaining(['compact', 'context', 'rewind', 'status', 'help']));
    expect(names.filter((name) => ['greet', 'login', 'exit'].includes(name))).toEqual([]);
    const created = session.editor.frames.findIndex(({ id }) => id === 2);
    expect(session.updates(undefined, { before: created })).toEqual([]);

    await session.prompt('Hello');
    expect(await until(() => commands(session).find(({ name, input }) => name === 'greet' && input))).toMatchObject({
      description: expect.stringContaining('Say hello'),
      input: { hint: '<name>' },
    });
    await session.prompt('/greet Ada');
    expect(world.model.requests.at(-1)?.prompt).toContain('Greet Ada');
  });
});

test('a model that Claude Code does not list is in the picker, and "default" leaves it', async () => {
  const world = await scene();
  const session = await world.session({ _meta: { claudeCode: { options: { model: 'claude-house-blend' } } } });
  await until(() => picker(session, 'model')?.values.includes('opus'));
  expect(picker(session, 'model')).toMatchObject({
    currentValue: 'claude-house-blend',
    values: expect.arrayContaining(['claude-house-blend']),
  });
  await session.prompt('One');
  expect(lastAsked(world).model).toBe('claude-house-blend');

  await set(session, 'model', 'default');
  await session.prompt('Two');
  expect(lastAsked(world).model).toContain('opus');
  expect(picker(session, 'model')?.currentValue).toBe('default');
});

test('a mode that is chosen while Claude is starting is reached without a second start', async () => {
  const starts = { type: 'command', command: 'echo start >> starts' };
  const world = await scene(replies([toolUse('Write', { file_path: 'made', content: 'by Claude' })]), {
    settings: { permissions: { defaultMode: 'manual' }, hooks: { SessionStart: [{ hooks: [starts] }] } },
  });
  // With a default mode of the user's own, Claude Code asks about Auto just after it has drawn its input box.
  const session = await world.session({ mode: null, onCard: (card) => card.choose(/^no\b/i) });
  const { pid } = await until(() => world.claudes()[0]);
  await session.setMode('acceptEdits');
  await session.prompt('Make it');

  expect(world.read('made')).toBe('by Claude');
  expect([world.claudes()[0]?.pid, world.read('starts')]).toEqual([pid, 'start\n']);
});

test('/model with a name that Claude Code does not list is taken, with a warning', async () => {
  const world = await scene();
  const session = await world.session();
  await until(() => picker(session, 'model')?.values.includes('opus'));
  await session.prompt('/model sonnet');
  expect(session.text()).not.toContain('does not list');
  await session.prompt('/model claude-house-blend');
  expect(session.text()).toContain('does not list that model');
  await session.prompt('Hello');
  expect(lastAsked(world).model).toBe('claude-house-blend');
});

test("a project's own /model command is not run to change the model", async () => {
  const world = await scene(pong, { files: { '.claude/commands/model.md': 'Draw the data model.' } });
  const session = await world.session();
  await session.prompt('One');
  const claudes = world.claudes();
  await set(session, 'model', 'sonnet');
  await session.prompt('Two');

  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['One', 'Two']);
  expect([lastAsked(world).model, world.claudes()]).toEqual([expect.stringContaining('sonnet'), claudes]);
});

test.each([
  { cols: 45, rows: 30 },
  { cols: 80, rows: 14 },
])('in a terminal of $cols by $rows the model changes with no card, and the settings stay', async (size) => {
  const world = await scene(pong, { settings: { model: 'opus' } });
  const session = await world.session({ onCard: (card) => card.choose(/^Dismiss/) });
  await session.prompt('One');
  await world.terminal(['attach'], size).shows('pong');
  await set(session, 'model', 'haiku');
  await session.prompt('Two');

  expect([lastAsked(world).model, session.cards()]).toEqual([expect.stringContaining('haiku'), []]);
  expect(JSON.parse(readFileSync(join(world.home.configDir, 'settings.json'), 'utf8')).model).toBe('opus');
});

test.each(['version', 'launch'])(
  'leaving a default of Bypass while a starting Claude is at its %s spares the user the warning',
  async (stage) => {
    const settings = { permissions: { defaultMode: 'bypassPermissions' } };
    const world = await scene(pong, { settings, env: { IS_SANDBOX: '1' } });
    const [held, released] = [world.path('../held'), world.path('../released')];
    const wait = `: >'${held}'; until [ -e '${released}' ]; do sleep 0.02; done`;
    const isHeld = `[ -n "$TANDEM_SESSION" ] && [ "$1" ${stage === 'version' ? '=' : '!='} --version ]`;
    world.write('../claude', `#!/bin/sh\nif ${isHeld}; then ${wait}; fi\nexec '${CLAUDE}' "$@"\n`);
    chmodSync(world.path('../claude'), 0o755);
    const env = { CLAUDE_CODE_EXECUTABLE: world.path('../claude') };
    const session = await world.session({ env, mode: null, onCard: (card) => card.choose(/^no\b/i) });
    await until(() => existsSync(held));
    await session.setMode('default');
    const prompted = session.prompt('Go');
    await until(async () => (await world.tandem(['ls'])).stdout.includes('working'));
    world.write(released, '');
    expect(await prompted).toEqual({ stopReason: 'end_turn' });
    expect(session.cards()).toEqual([]);
  },
);

test('a Claude that leaves Auto to plan is not said to lack Auto', async () => {
  const world = await scene(replies([toolUse('EnterPlanMode', {})]));
  const session = await world.session({ mode: 'auto', onCard: (card) => card.choose('allow_once') });
  await session.prompt('Plan it');
  await until(() => picker(session, 'mode')?.currentValue === 'plan');
  expect(session.text()).not.toContain('does not offer');
});

test("/fast holds for the session, and leaves the user's settings alone", async () => {
  const world = await scene(pong, { settings: {} });
  const session = await world.session({ args: ['--', '--model', 'fable'] });
  const speedAfter = async (command: string) => {
    for (const prompt of [command, 'ping']) await session.prompt(prompt);
    return world.model.requests.at(-1)?.body.speed;
  };
  expect([await speedAfter('/fast'), await speedAfter('/fast off')]).toEqual(['fast', undefined]);
  expect(world.read(join(world.home.configDir, 'settings.json'))).toBe('{}');
});

test("a change to the larger context in Claude's own terminal shows in the picker", async () => {
  const world = await scene(pong);
  const session = await world.session({ args: ['--', '--model', 'claude-sonnet-4-5'] });
  await session.prompt('One');
  const terminal = world.terminal(['attach']);
  await terminal.shows('pong');
  terminal.type('/model claude-sonnet-4-5[1m]');
  await terminal.shows('[1m]');
  terminal.type(KEYS.enter);
  await until(() => picker(session, 'model')?.currentValue === 'claude-sonnet-4-5[1m]');
});
