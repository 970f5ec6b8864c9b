import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  ask,
  CLAUDE,
  hold,
  mcpServer,
  pong,
  replies,
  type Session,
  scene,
  text,
  thinking,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { mutant } from '../support/mutant.ts';
import { attach, claudePid, delegate, isSubagent, USUAL_WAY } from '../support/together.ts';

/** What an editor without notices was told of the mod. */
const wordsOnMod = (session: Session) => session.updates('tool_call').filter(({ title }) => /\bmods?\b/i.test(title));

test('thinking and text reach an editor in mid-block, and in their true order', async () => {
  const [midThought, midSentence, afterCall] = [hold(), hold(), hold()];
  const world = await scene(
    replies([
      thinking(['Let me ', midThought, 'see.']),
      text(['I will ', midSentence, 'look.']),
      toolUse('Bash', { command: 'echo looked' }),
      text(['Mean', afterCall, 'while.']),
    ]),
  );
  const session = await world.session();
  const turn = session.prompt('Look');
  await until(() => session.thoughts().includes('Let me'), 'the first half of the thought');
  midThought.release();
  await until(() => session.text().includes('I will'), 'the first half of the sentence');
  midSentence.release();
  await until(() => session.text().includes('Mean'), 'the first half of the word');
  afterCall.release();
  await turn;

  const kinds = session
    .updates()
    .filter((update) => update.sessionUpdate !== 'tool_call' || update.kind === 'execute')
    .map(({ sessionUpdate }) => sessionUpdate)
    .filter((kind) => /^(agent_\w+_chunk|tool_call)$/.test(kind))
    .filter((kind, index, all) => kind !== all[index - 1]);
  expect(kinds).toEqual(['agent_thought_chunk', 'agent_message_chunk', 'tool_call', 'agent_message_chunk']);
  expect(session.thoughts()).toBe('Let me see.');
  expect(session.text()).toMatch(/^I will look\.\s*Meanwhile\.\s*Done\.$/);
  expect(wordsOnMod(session)).toEqual([]);
});

test("a subagent's words reach its own session in mid-block, ahead of its call", async () => {
  const midSentence = hold();
  const parent = replies([delegate()]);
  const subagent = replies([text(['Wading ', midSentence, 'in.']), toolUse('Bash', { command: 'echo seven' })]);
  const world = await scene((request) => (isSubagent(request) ? subagent : parent)(request));
  const session = await world.session({ capabilities: { subagents: {} } });
  const turn = session.prompt('Delegate it');
  const child = await until(() => session.updates('subagent_update')[0]?.sessionId);
  const inChild = () => JSON.stringify(session.editor.frames.filter(({ params }) => params?.sessionId === child));
  await until(() => inChild().includes('Wading'), "the first half of the subagent's sentence");
  midSentence.release();
  await turn;
  await until(() => inChild().includes('echo seven'), "the subagent's call");
  expect(inChild()).toMatch(/Wading.*in\..*echo seven/);
  expect(session.text()).not.toContain('Wading');
});

test('without the mod an editor is told so once', async () => {
  const session = await (await scene(pong, { mods: false })).session();
  await session.prompt('One');
  await session.prompt('Two');
  expect(session.text().match(/pong/g)).toHaveLength(2);
  expect(wordsOnMod(session)).toHaveLength(1);
});

test('a mod that stops in mid-turn costs no text and no card, and an editor is told so once', async () => {
  const midText = hold();
  const world = await scene(
    replies([text(['Three would ', midText, 'do.']), ask(WHICH_DATABASE)], [text('Noted.')], [text('Again.')]),
  );
  const session = await world.session({ profile: 'zed' });
  const turn = session.prompt('Pick a database');
  await until(() => session.text().includes('Three would'));
  // The mod's requests fail from now on, and those that are open stay so.
  rmSync(join(world.home.home, '.tandem/live', session.id, '1/mod'));
  const log = join(world.home.home, `.tandem/logs/session-${session.id}.log`);
  midText.release();

  const card = await session.nextCard();
  expect(session.text({ before: card })).toBe('Three would do.');
  card.submit({ question_0: 'SQLite' });
  expect(await turn).toMatchObject({ stopReason: 'end_turn' });
  expect(world.lastResult()?.text).toContain('"Which database?"="SQLite"');
  await until(() => world.read(log).includes('the mod has gone'));
  await session.prompt('Once more');
  expect(session.text().match(/Noted\.|Again\./g)).toEqual(['Noted.', 'Again.']);
  expect(JSON.stringify(session.updates()).match(/without its mod/g)).toHaveLength(1);
});

test('a mod that links up only after the wait for it is not reported missing', async () => {
  const world = await scene(pong);
  // As on a loaded machine, the first prompt is on its way before the mod has loaded.
  const command = await mutant(
    world,
    ['claude/mod/link.ts', 'await text(request);', '$& while (!globalThis.hasWaited) await new Promise(setImmediate);'],
    ['claude/run/sources.ts', 'link.isUp, { signal, timeoutMs });', '$& globalThis.hasWaited = true;'],
  );
  const session = await world.session({ command });
  await session.prompt('Hello');
  expect(session.text()).toBe('pong');
  expect(JSON.stringify(session.updates())).not.toContain('without its mod');
});

test('under a policy that forbids `--plugin-dir` a session starts and answers, and says what it lacks', async () => {
  const world = await scene(pong);
  // The flag stands in for a policy that no file shows, such as one from an organization's server.
  const managed = join(world.home.root, 'claude');
  world.write(managed, `#!/bin/sh\nexec '${CLAUDE}' --managed-settings '{"disableSideloadFlags":true}' "$@"\n`);
  chmodSync(managed, 0o755);
  const session = await world.session({ env: { CLAUDE_CODE_EXECUTABLE: managed } });
  expect(await session.prompt('Hello')).toEqual({ stopReason: 'end_turn' });
  expect(session.text()).toContain('pong');
  expect(wordsOnMod(session)).toHaveLength(1);
});

test.each(USUAL_WAY)(
  "an MCP server starts once; the mod offers its prompts and a plugin's commands, $way",
  async (way) => {
    const world = await scene(pong, { mods: way.mods, settings: { enableAllProjectMcpServers: true } });
    const { command, args } = mcpServer();
    const counted = (name: string) => ({
      command: '/bin/sh',
      args: ['-c', `echo ${name} >> '${world.path('starts')}'; PROMPTS=1 exec "$@"`, 'sh', command, ...args],
    });
    world.write('.mcp.json', JSON.stringify({ mcpServers: { project: counted('project') } }));
    const plugin = join(world.home.configDir, 'skills/birds');
    world.write(join(plugin, '.claude-plugin/plugin.json'), JSON.stringify({ name: 'birds', version: '1.0.0' }));
    world.write(join(plugin, 'commands/census.md'), '---\ndescription: Counts birds\n---\nCount them.\n');

    const session = await world.session({ mcpServers: [{ name: 'editor', env: [], ...counted('editor') }] });
    await session.prompt('Hello');
    const offered = () =>
      (session.updates('available_commands_update').at(-1)?.availableCommands ?? []).map(({ name }) => name);
    const offer = (wanted: RegExp) =>
      until(
        () => offered().find((name) => wanted.test(name)),
        () => `${wanted} among ${offered()}`,
      );
    if (way.mods) {
      await offer(/census/);
      await offer(/editor.*triage/);
      await session.prompt(`/${await offer(/project.*triage/)} heron`);
      expect(world.model.requests.at(-1)?.texts.join()).toContain('Triage heron');
    }
    await session.prompt('Goodbye');
    expect(world.read('starts')?.trim().split('\n').sort()).toEqual(['editor', 'project']);
  },
);

test("Claude runs the user's own status line, and its commands have the user's own VISUAL", async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'echo "[$VISUAL]"' })]), {
    env: { VISUAL: 'my-editor --wait' },
    settings: { statusLine: { type: 'command', command: 'echo "Run by $PPID."' } },
  });
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  await session.prompt('Which editor?');
  expect.soft(world.lastResult()?.text).toBe('[my-editor --wait]');
  const terminal = await attach(world, session.id, /Run by \d+\./);
  expect(terminal.screen()).toContain(`Run by ${await claudePid(world)}.`);
});
