import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import {
  apiError,
  CLAUDE,
  echo,
  message,
  replies,
  type Scene,
  scene,
  text,
  toolUse,
  until,
  usageHeaders,
} from '../support/index.ts';
import { mcpServer } from '../support/mcp.ts';
import { ok } from '../support/shell.ts';
import { usersHook } from '../support/together.ts';

/** The environment in which Claude Code has this policy from no file, as from a helper. */
function underPolicy(world: Scene, policy: object) {
  world.write('../claude', `#!/bin/sh\nexec '${CLAUDE}' --managed-settings '${JSON.stringify(policy)}' "$@"\n`);
  chmodSync(world.path('../claude'), 0o755);
  return { CLAUDE_CODE_EXECUTABLE: world.path('../claude') };
}

test.each([
  { settings: {}, presses: ['☑ alpha', 'Enable selected'] },
  { settings: { axScreenReader: true }, presses: ['Only beta'] },
])("one of a project's servers is enabled from cards, with $settings", async ({ settings, presses }) => {
  const { command, args } = mcpServer();
  const files = { '.mcp.json': JSON.stringify({ mcpServers: { alpha: { command, args }, beta: { command, args } } }) };
  const world = await scene(echo, { files, settings });
  const session = await world.session({ mode: null });
  const turn = session.prompt('Hello');
  for (const name of presses) (await session.nextCard()).choose(name);
  await turn;
  expect(JSON.parse(world.read('.claude/settings.local.json') ?? '').enabledMcpjsonServers).toEqual(['beta']);
});

test('a slow hook that makes the worktree is no dialog', async () => {
  const make = 'git worktree add -q ../tree >&2; sleep 3; cd ../tree; pwd';
  const world = await scene(echo, { settings: usersHook('WorktreeCreate', make) });
  commitAll(world.home.cwd);
  expect(await world.tandem(['start', '--worktree', 'Hello'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^The worktree .+\n$/),
  });
  await ok(world, 'wait');
});

test('a guard that cannot run is told, live and in the log', async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'echo a' })]), {
    settings: usersHook('PreToolUse', './guard.sh'),
  });
  const session = await world.session();
  await session.prompt('Go');
  const told = /hook failed, so its check was not made.*guard\.sh/s;
  expect(session.text()).toMatch(told);
  await session.editor.close();
  expect(await ok(world, 'log', session.id)).toMatch(told);
});

test("a notebook's card has the cell that goes", async () => {
  const cells = [
    { id: 'c1', cell_type: 'code', source: ['precious', '()'], metadata: {}, outputs: [], execution_count: null },
  ];
  const files = { 'n.ipynb': JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata: {}, cells }) };
  const world = await scene(
    replies(
      () => [toolUse('Read', { file_path: world.path('n.ipynb') })],
      () => [
        toolUse('NotebookEdit', {
          notebook_path: world.path('n.ipynb'),
          cell_id: 'c1',
          edit_mode: 'delete',
          new_source: '',
        }),
      ],
    ),
    { files },
  );
  const session = await world.session();
  session.prompt('Go');
  expect((await session.nextCard()).toolCall.content).toContainEqual(
    expect.objectContaining({ oldText: 'precious()', newText: '' }),
  );
});

test('an edit needs one approval under a rule that asks, and a load shows what ran, on the default model', async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'touch asked' })]), {
    settings: { permissions: { ask: ['Bash'] } },
  });
  const session = await world.session({ profile: 'zed' });
  const turn = session.prompt('Go');
  await session.nextCard();
  await ok(world, 'permit', 'allow', '--input', '{"command": "touch edited"}');
  await turn;
  expect([session.cards().length, world.read('asked'), world.read('edited')]).toEqual([1, undefined, '']);
  await session.editor.close();
  const loaded = await (await world.editor({ profile: 'zed' })).loadSession(session.id);
  expect(loaded.toolCalls()).toMatchObject([{ title: 'touch edited', rawInput: { command: 'touch edited' } }]);
  expect(loaded.info.configOptions?.find(({ id }) => id === 'model')?.currentValue).toBe('default');
});

test('a policy that keeps hooks to plugins is named, and one that turns Auto off is kept', async () => {
  const world = await scene(echo);
  const strict = await world.session({ env: underPolicy(world, { strictPluginOnlyCustomization: true }), mode: null });
  await expect(strict.prompt('Hello')).rejects.toThrow('strictPluginOnlyCustomization');
  await strict.editor.close();
  const session = await world.session({ env: underPolicy(world, { permissions: { disableAutoMode: 'disable' } }) });
  await session.prompt('Hello');
  await expect(session.setMode('auto')).rejects.toThrow('turn off the mode');
});

test('the sign-in and the limits are told, and so is each change', async () => {
  const limited = message([text('Ok.')], { headers: usageHeaders({ fiveHour: 40 }) });
  const refused = apiError(401, 'OAuth token has been revoked', {
    type: 'authentication_error',
    headers: { 'x-should-retry': 'false' },
  });
  const world = await scene(({ prompt }) => (prompt === 'One' ? limited : refused), { subscription: true });
  const session = await world.session();
  const { editor } = session;
  const told = (wanted: string) => until(() => editor.frames.find(({ method }) => method === wanted)?.params);
  expect(await editor.request('auth/status', {})).toMatchObject({
    state: 'authenticated',
    accounts: [{ active: true }],
  });
  expect(await editor.request('quota/status', {})).toEqual({ pools: [] });
  await session.prompt('One');
  const quota = await told('quota/status_update');
  expect(quota).toMatchObject({
    pools: [{ meters: expect.arrayContaining([expect.objectContaining({ window: 'PT5H', usedPercent: 40 })]) }],
  });
  expect(await editor.request('quota/status', {})).toEqual(quota);
  await session.prompt('Two').catch(() => undefined);
  expect(await told('auth/status_update')).toEqual({ state: 'unauthenticated' });
});

test('an editor goes back to a message, live and after a load, and the other viewers hear of it', async () => {
  const world = await scene(echo);
  const capabilities = { session: { cursors: {} } };
  const session = await world.session({ capabilities });
  for (const prompt of ['One', 'Two', 'Three']) await session.prompt(prompt);
  const watcher = await (await world.editor()).loadSession(session.id);
  const [two, three] = session.updates('cursor_update').map(({ cursorId }) => cursorId);
  const conversation = () => JSON.stringify(world.model.requests.at(-1)?.body.messages).match(/Heard: \w+/g);

  await expect(session.request('_session/rewind', { cursorId: 'none' })).rejects.toThrow('no message at the cursor');
  await expect(session.request('session/fork', { cursorId: 'none', cwd: world.home.cwd })).rejects.toThrow('cursor');
  expect(await session.request('_session/rewind', { cursorId: three })).toEqual({ rewound: true });
  await until(() => watcher.text().includes('forgotten'));
  expect(await ok(world, 'log', session.id)).not.toContain('Three');
  await session.prompt('Four');
  expect([conversation(), session.text().includes('forgotten')]).toEqual([['Heard: One', 'Heard: Two'], false]);

  await ok(world, 'stop', session.id);
  const loaded = await (await world.editor({ capabilities })).loadSession(session.id);
  expect(loaded.updates('cursor_update')).toMatchObject([{ cursorId: two, anchor: { position: 'before' } }, {}]);
  expect(await loaded.request('_session/rewind', { cursorId: two })).toEqual({ rewound: true });
  await ok(world, 'stop', session.id);
  await loaded.prompt('Five');
  expect(conversation()).toEqual(['Heard: One']);
});
