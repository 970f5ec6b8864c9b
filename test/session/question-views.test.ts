import { expect, test } from 'vitest';
import { joinSession } from '../../src/host/client/open.ts';
import { routeQuestion } from '../../src/session/asking/question-route.ts';
import {
  ask,
  type Card,
  type ModelRequest,
  mcpServer,
  replies,
  type Scene,
  scene,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { sceneHere } from '../support/scene-here.ts';

const IN_TEXT = /plain text[\s\S]*numbered options/;
const pickSQLite = (card: Card) => card.choose('SQLite');
const listed = async (world: Scene) => JSON.parse((await world.tandem(['ls', '--json'])).stdout)[0];

/** Asks when told to, and asks in text when it is told that. */
function asking({ prompt, results }: ModelRequest) {
  if (IN_TEXT.test(results[0]?.text ?? '')) return [text('Which database?\n\n1. Postgres\n2. SQLite')];
  return prompt.includes('ask me') ? [ask(WHICH_DATABASE)] : [text('Done.')];
}

/** A project's own hooks, each of which leaves a line in a file named after its event. */
const PROJECT_HOOKS = JSON.stringify({
  hooks: Object.fromEntries(
    ['PreToolUse', 'PermissionRequest'].map((event) => [
      event,
      [{ matcher: 'AskUserQuestion', hooks: [{ type: 'command', command: `echo fired >> ${event}` }] }],
    ]),
  ),
});

test("questions are text while a chat viewer is connected, and cards before and after, beside a project's hook", async () => {
  const world = await scene(asking, { files: { '.claude/settings.json': PROJECT_HOOKS } });
  const session = await world.session({ onCard: pickSQLite });
  await session.prompt('ask me');
  expect(world.lastResult()?.text).toContain('="SQLite"');
  await until(() => world.read('PermissionRequest'));

  const chatEditor = await world.editor({ args: ['--questions', 'text'] });
  const chat = await chatEditor.loadSession(session.id);
  const after = session.mark();
  await session.prompt('ask me');
  expect(world.lastResult()?.text).toMatch(IN_TEXT);
  await until(() => chat.text().includes('2. SQLite'));
  expect(session.text({ after })).toMatch(/because test-editor is connected[\s\S]*2\. SQLite/);
  expect([session.cards().length, chat.cards().length]).toEqual([1, 0]);
  // No PermissionRequest means no picker.
  expect([world.read('PreToolUse'), world.read('PermissionRequest')]).toEqual(['fired\nfired\n', 'fired\n']);
  expect(await listed(world)).toMatchObject({ state: 'waiting', viewers: 2 });
  expect((await world.tandem(['permit', 'ls'])).stdout).toContain('waits for a message');

  await chat.prompt('2');
  expect(world.model.requests.at(-1)?.prompt).toBe('2');
  await until(async () => (await listed(world)).state === 'idle');

  chatEditor.child.kill('SIGKILL');
  await until(async () => (await listed(world)).viewers === 1);
  await session.prompt('ask me');
  expect(world.lastResult()?.text).toContain('="SQLite"');

  const replayed = await (await world.editor()).loadSession(session.id);
  for (const viewer of [session, chat, replayed])
    expect(new Set(viewer.toolCalls().map(({ status }) => status))).toEqual(new Set(['completed']));
});

test('a viewer changes its view, and a terminal view leaves questions as they are', async () => {
  const world = await sceneHere(asking);
  const session = await world.session({ onCard: pickSQLite });
  const page = await joinSession(session.id, { name: 'a page', view: 'cards' });

  for (const [view, result] of [
    ['chat', IN_TEXT],
    ['terminal', /="SQLite"/],
  ] as const) {
    page.setView(view);
    // A request on the same connection returns only once the host has the view.
    await page.choose({});
    await session.prompt('ask me');
    expect(world.lastResult()?.text).toMatch(result);
  }
  expect(session.text()).toContain('because a page is connected');
  await page.leave();
});

test('--questions card keeps the card although a chat viewer is connected', async () => {
  const world = await scene(asking);
  const session = await world.session({ args: ['--questions', 'card'], onCard: pickSQLite });
  await session.prompt('hello');
  await (await world.editor({ env: { TANDEM_QUESTIONS: 'text' } })).loadSession(session.id);
  await session.prompt('ask me');
  expect(world.lastResult()?.text).toContain('="SQLite"');
});

test("an MCP server's question goes to text too, and one of an unknown shape goes on to its permission", async () => {
  const call = (input: object) => [toolUse('mcp__test__AskUserQuestion', input)];
  const world = await scene(replies(call({ questions: [WHICH_DATABASE] }), call({ prompt: 'Which database?' })));
  const onCard = (card: Card) => card.choose('allow_once');
  const session = await world.session({ args: ['--questions', 'text'], mcpServers: [mcpServer()], onCard });
  await session.prompt('go');
  expect(world.model.requests.slice(1).map(({ results }) => results[0]?.text)).toEqual([
    expect.stringMatching(IN_TEXT),
    'The MCP server asked the question itself.',
  ]);
});

test('an error while deciding passes the question through', () => {
  const stored = () => {
    throw new Error('broken');
  };
  const call = { toolName: 'AskUserQuestion', input: { questions: [WHICH_DATABASE] }, stored, chatViewer: 'a chat' };
  expect(JSON.stringify(routeQuestion(call))).toBe('{"reply":{}}');
});
