import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ListSessionsResponse, NewSessionResponse } from '@agentclientprotocol/sdk';
import { describe, expect, test } from 'vitest';
import { allow, PROFILES, userText } from '../support/clients.ts';
import {
  ask,
  bareClaude,
  type Card,
  type Editor,
  hold,
  type ModelRequest,
  mcpServer,
  replies,
  type Scene,
  scene,
  text,
  thinking,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { Session } from '../support/session.ts';

const echo = ({ prompt }: ModelRequest) => [text(`Heard ${prompt.split('\n').at(-1)}.`)];
const list = (editor: Editor, params = {}) => editor.request<ListSessionsResponse>('session/list', params);
const lastContext = (world: Scene) => JSON.stringify(world.model.requests.at(-1)?.body.messages);

/** Until then a second Claude Code is running, to list its models and commands. */
const listsHaveCome = (session: Session) => until(() => session.updates('available_commands_update').length > 0);

function answer(card: Card) {
  if (card.kind === 'form') card.submit({ question_0: 'SQLite' });
  else card.choose(card.id?.endsWith('-questions') ? 'SQLite' : 'allow_once');
}

describe.each(PROFILES)('in a %s client', (profile) => {
  test('a conversation is listed, replayed, forked, resumed and deleted', async () => {
    const lived = replies(
      [thinking('Hmm.'), text('Some context.'), ask(WHICH_DATABASE)],
      [toolUse('Bash', { command: 'touch made; echo made it' })],
      [text('All set.')],
    );
    const world = await scene((request) => (/^[a-z]+$/.test(request.prompt) ? echo(request) : lived(request)));
    const setup = { cwd: world.home.cwd, mcpServers: [] };
    const first = await world.session({ profile, onCard: answer });
    await listsHaveCome(await first.editor.newSession());
    await first.prompt('Set it up');
    await first.editor.close();
    await until(() => world.processes().length === 0);

    const editor = await world.editor({ profile });
    expect(await list(editor, { cwd: world.home.root })).toEqual({ sessions: [] });
    expect(await list(editor, { cwd: world.home.cwd })).toEqual({
      sessions: [
        {
          sessionId: first.id,
          cwd: world.home.cwd,
          title: expect.any(String),
          updatedAt: expect.any(String),
          archived: false,
        },
      ],
    });

    const loaded = await editor.loadSession(first.id);
    const replay = { before: editor.frames.findLastIndex(({ result }) => result) };
    expect(userText(loaded, replay)).toBe('Set it up');
    expect(loaded.thoughts(replay)).toBe('Hmm.');
    expect(loaded.text(replay)).toBe('Some context.All set.');
    const [question, command] = loaded.toolCalls(replay);
    expect(loaded.toolCalls().map(({ status }) => status)).toEqual(['completed', 'completed']);
    expect(JSON.stringify(question?.rawOutput)).toContain('SQLite');
    expect(command?.rawOutput).toMatchObject({ output: expect.stringContaining('made it') });
    expect(world.claudes()).toEqual([]);

    const forked = await editor.request<NewSessionResponse>('session/fork', { ...setup, sessionId: first.id });
    const fork = new Session(editor, forked.sessionId, forked);
    await fork.prompt('branch');
    expect(fork.text()).toBe('Heard branch.');
    expect(lastContext(world)).toContain('All set.');

    await loaded.close();
    const mark = loaded.mark();
    await loaded.request('session/resume', setup);
    await loaded.prompt('trunk');
    expect(loaded.text({ after: mark })).toBe('Heard trunk.');
    expect(lastContext(world)).toContain('All set.');
    expect(lastContext(world)).not.toContain('Heard branch');

    expect(await loaded.request('session/delete')).toEqual({});
    expect(await loaded.request('session/delete')).toEqual({});
    expect((await list(editor)).sessions.map(({ sessionId }) => sessionId)).toEqual([fork.id]);
    await expect(editor.loadSession(first.id)).rejects.toMatchObject({ code: -32002 });
  });

  test('loading a live session joins it: the history, the open card, then the stream', async () => {
    const world = await scene(
      replies([text('First reply.')], [text('Some context.'), ask(WHICH_DATABASE)], [text('Noted.')], echo),
    );
    const owner = await world.session({ args: ['--keep-alive'] });
    await owner.prompt('One');
    void owner.prompt('Two');
    await owner.nextCard();
    await listsHaveCome(owner);

    const guest = await (await world.editor({ profile })).loadSession(owner.id);
    const card = await guest.nextCard();
    expect(card.index).toBeGreaterThan(guest.editor.frames.findLastIndex(({ result }) => result));
    expect(userText(guest)).toBe('OneTwo');
    expect(guest.text({ before: card })).toBe('First reply.Some context.');
    answer(card);
    await until(() => guest.text().endsWith('Noted.'));

    await guest.prompt('Three');
    await until(() => owner.text().endsWith('Heard Three.'));
    expect(userText(owner)).toBe('Three');
    expect(userText(guest)).toBe('OneTwo');
    expect(owner.cards()).toMatchObject([{ withdrawn: true }]);
    expect(world.claudes()).toHaveLength(1);
  });
});

test("a plain claude's conversation is paged through, forked while it is open, and loaded afterwards", async () => {
  const world = await scene(echo);
  const claude = await bareClaude(world);
  await claude.say('from the terminal');
  const { session_id: id, transcript_path: path = '' } = await claude.hook('Stop');
  await until(() => JSON.stringify(claude.transcript()).includes('Heard from the terminal.'));
  const sessionId = String(id);
  const editor = await world.editor();

  await expect(editor.loadSession(sessionId)).rejects.toThrow(new RegExp(`pid ${claude.pid}.*fork`, 's'));
  await expect(editor.request('session/delete', { sessionId })).rejects.toThrow(/has this conversation open/);
  const fork = await editor.request<NewSessionResponse>('session/fork', { sessionId, cwd: world.home.cwd });
  expect((await editor.loadSession(fork.sessionId)).text()).toBe('Heard from the terminal.');

  claude.kill();
  await claude.exited;
  const elsewhere = join(world.home.root, 'elsewhere');
  mkdirSync(elsewhere);
  const loaded = await editor.loadSession(sessionId, { cwd: elsewhere });
  await loaded.prompt('from the editor');
  expect(lastContext(world)).toContain('Heard from the terminal.');

  const copies = Array.from({ length: 120 }, () => randomUUID());
  const records = readFileSync(path, 'utf8');
  for (const copy of copies) writeFileSync(join(dirname(path), `${copy}.jsonl`), records.replaceAll(sessionId, copy));
  const page = await list(editor);
  const rest = await list(editor, { cursor: page.nextCursor });
  expect(rest.nextCursor).toBeUndefined();
  const listed = [...page.sessions, ...rest.sessions].map((session) => session.sessionId);
  expect(listed.sort()).toEqual([...copies, sessionId, fork.sessionId].sort());
});

test('a session that is loaded again replays whole, keeps its prompt, and takes a new setup when idle', async () => {
  const midway = hold();
  const world = await scene(
    replies([text(['First half.\n', midway, 'Second half.']), toolUse('Bash', { command: 'touch made' })]),
    { env: { ENABLE_TOOL_SEARCH: 'false' } },
  );
  const session = await world.session();
  const load = async (mcpServers: object[] = []) => {
    const after = session.mark();
    await session.editor.loadSession(session.id, { mcpServers });
    return { after };
  };
  const turn = session.prompt('Make it');
  await until(() => session.text().includes('First half.'));

  const inText = await load();
  midway.release();
  const stale = await session.nextCard();
  expect(userText(session, inText)).toBe('Make it');
  expect(session.text(inText)).toBe('First half.\nSecond half.');

  const onCard = await load();
  allow(await session.nextCard());
  expect(await turn).toEqual({ stopReason: 'end_turn' });
  expect(stale.withdrawn).toBe(true);
  expect(session.updates('tool_call', onCard)).toHaveLength(1);
  expect(world.read('made')).toBe('');

  await load([mcpServer()]);
  await session.prompt('And now?');
  expect(world.model.requests.at(-1)?.toolNames).toContain('mcp__test__echo');
  expect(lastContext(world)).toContain('Second half.');
});

test('a session keeps its id through /clear, and --continue is for the first new session alone', async () => {
  const world = await scene(echo);
  const session = await world.session();
  for (const prompt of ['before', '/clear', 'after']) await session.prompt(prompt);
  expect(lastContext(world)).not.toContain('Heard before');
  await session.close();

  const editor = await world.editor({ args: ['--', '--continue'] });
  expect((await list(editor)).sessions.map(({ sessionId }) => sessionId)).toEqual([session.id]);
  const loaded = await editor.loadSession(session.id);
  expect(loaded.text()).toMatch(/Heard before.*Heard after/s);
  await loaded.close();
  await until(() => world.claudes().length === 0);

  await (await editor.newSession()).prompt('continued');
  expect(lastContext(world)).toContain('Heard after');
  await (await editor.newSession()).prompt('fresh');
  expect(lastContext(world)).not.toContain('Heard after');
});

test('a session can be renamed and archived, open or not', async () => {
  const world = await scene(echo);
  const session = await world.session();
  const { editor, id: sessionId } = session;
  const listed = async (archived?: string) => (await editor.request('session/list', { archived })).sessions;
  await session.prompt('Hello');

  expect(await session.request('session/set_title', { title: '  Count  herons ' })).toEqual({ title: 'Count herons' });
  await until(() => session.updates('session_info_update').at(-1)?.title === 'Count herons');
  await session.request('session/archive');
  await until(() => world.processes().length === 1, 'the session to end');
  expect(await listed()).toEqual([]);
  expect(await listed('only')).toMatchObject([{ sessionId, title: 'Count herons', archived: true }]);

  await session.request('_session/rename', { title: 'Count egrets' });
  await session.request('_session/unarchive');
  expect(await listed()).toMatchObject([{ sessionId, title: 'Count egrets', archived: false }]);
  await expect(listed('some')).rejects.toMatchObject({ code: -32602 });
  await expect(session.request('session/set_title', { title: ' ' })).rejects.toMatchObject({ code: -32602 });
  for (const method of ['session/archive', 'session/unarchive', 'session/set_title'])
    await expect(editor.request(method, { sessionId: '../none', title: 'x' })).rejects.toMatchObject({ code: -32002 });
});
