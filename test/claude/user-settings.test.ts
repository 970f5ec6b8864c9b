import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ask, question, replies, scene, text, toolUse, WHICH_DATABASE } from '../support/index.ts';

const answering = (hookEventName: string, output: object) => {
  const command = `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...output } })}'`;
  return { hooks: { [hookEventName]: [{ hooks: [{ type: 'command', command }] }] } };
};
const ALLOWS_ALL = answering('PermissionRequest', { decision: { behavior: 'allow' } });

test('a policy against Auto mode holds for the picker and for a plan', async () => {
  const settings = { permissions: { disableAutoMode: 'disable' } };
  const world = await scene(replies([toolUse('ExitPlanMode', {})]), { settings });
  const session = await world.session({ mode: null });
  expect(session.info.modes?.currentModeId).toBe('default');
  await expect(session.setMode('auto')).rejects.toThrow('turn off the mode "Auto"');

  await session.setMode('plan');
  const turn = session.prompt('Plan it');
  const card = await session.nextCard();
  expect(card.options.map(({ optionId }) => optionId)).toEqual(['default', 'acceptEdits', 'clear-context', 'plan']);
  expect((await world.tandem(['permit', 'allow', '--option', 'auto'])).code).toBe(1);
  card.choose('default');
  await turn;
});

test.each([
  ['a hook that allows everything', ALLOWS_ALL],
  ['a rule that asks', { permissions: { ask: ['AskUserQuestion'] } }],
])('under %s Claude ignores the reply to a question, and gets the answer as a message', async (_, settings) => {
  const world = await scene(replies([ask(WHICH_DATABASE, question('Which cache?', ['Redis', 'None']))]), { settings });
  const session = await world.session({ profile: 'zed', onCard: (card) => card.submit({ question_0: 'SQLite' }) });
  expect(await session.prompt('Choose')).toMatchObject({ stopReason: 'end_turn' });
  expect(world.model.requests.at(-1)?.prompt).toMatch(/"Which database\?" = "SQLite"\n.*skipping.*\n- "Which cache\?"/);
  expect(session.cards()).toHaveLength(1);
});

test('feedback on a plan gets past a hook that allows everything', async () => {
  const world = await scene(replies([toolUse('ExitPlanMode', {})]), { settings: ALLOWS_ALL });
  const session = await world.session({ mode: 'plan' });
  const turn = session.prompt('Plan it');
  await session.nextCard();
  expect((await world.tandem(['permit', 'deny', '--message', 'Smaller steps'])).code).toBe(0);
  await turn;
  expect(JSON.stringify(world.model.requests.at(-1)?.blocks)).toContain('Smaller steps');
});

test("a call that the user's hook rewrote is shown as it ran", async () => {
  const updatedInput = { command: 'touch rewritten' };
  const settings = answering('PreToolUse', { permissionDecision: 'allow', updatedInput });
  const world = await scene(replies([toolUse('Bash', { command: 'echo original' })]), { settings });
  const session = await world.session();
  await session.prompt('Run it');
  expect(world.read('rewritten')).toBe('');
  expect(session.toolCalls()).toMatchObject([
    { title: 'touch rewritten', status: 'completed', rawInput: updatedInput },
  ]);
});

test('a global key binding is not pressed for the editor', async () => {
  const world = await scene(replies([text('pong')]));
  const bindings = [{ context: 'Global', bindings: { 'ctrl+g': 'app:toggleTranscript' } }];
  writeFileSync(join(world.home.configDir, 'keybindings.json'), JSON.stringify({ bindings }));
  const session = await world.session();
  await session.prompt('ping');
  expect([session.text(), session.cards()]).toEqual(['pong', []]);
});
