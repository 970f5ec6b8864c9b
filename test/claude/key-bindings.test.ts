import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keybindingsProblem } from '../../src/claude/keyboard/keys.ts';
import { hold, type ModelRequest, pong, type Scene, scene, text, toolUse, until } from '../support/index.ts';

function bind(world: Scene, ...bindings: object[]) {
  writeFileSync(join(world.home.configDir, 'keybindings.json'), JSON.stringify({ bindings }));
}

function works({ prompt, results }: ModelRequest) {
  if (prompt.includes('hold')) return [text('Working.\n'), hold()];
  const delegates = prompt.endsWith('delegate') && results.length === 0;
  return delegates ? [toolUse('Agent', { description: 'Job', prompt: 'hold on', run_in_background: true })] : pong();
}

test.each([
  ['unbound, in vim mode', { 'ctrl+c': null }, { editorMode: 'vim' }],
  ['moved to another key', { 'ctrl+c': 'app:toggleTodos', 'ctrl+q': 'app:interrupt' }, {}],
])('with Ctrl+C %s, cancel stops a turn and a subagent in the same Claude', async (_, bindings, settings) => {
  const world = await scene(works, { settings });
  bind(world, { context: 'Global', bindings });
  const session = await world.session();
  await session.prompt('ping');
  const claudes = world.claudes();
  for (const [index, prompt] of ['hold', 'delegate'].entries()) {
    const turn = session.prompt(prompt);
    await until(() => world.model.requests.filter((request) => request.prompt.includes('hold'))[index]);
    session.cancel();
    expect(await turn).toMatchObject({ stopReason: 'cancelled' });
    expect(world.claudes()).toEqual(claudes);
  }
  await session.prompt('again');
  expect(world.model.requests.at(-1)?.prompt).toMatch(/again$/);
});

test('key bindings that Claude Code ignores for one bad block are ignored here too, and named', async () => {
  const world = await scene(pong);
  const moved = { 'ctrl+g': null, 'ctrl+x ctrl+e': null, 'ctrl+y': 'chat:externalEditor' };
  bind(world, { context: 'Chat', bindings: moved });
  expect(keybindingsProblem(world.home.configDir)).toBeUndefined();
  bind(world, { context: 'Chat', bindings: moved }, { context: 'Chat' });
  expect(keybindingsProblem(world.home.configDir)).toMatch(/ignores .*keybindings\.json, because block 2 needs/);
  const session = await world.session();
  await session.prompt('ping');
  expect(session.text()).toBe('pong');
});
