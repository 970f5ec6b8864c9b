import { expect, test } from 'vitest';
import {
  apiError,
  ask,
  echo,
  hold,
  type ModelRequest,
  replies,
  scene,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../../support/index.ts';
import { jsonLines, listed, MANUAL, ok, refused } from '../../support/shell.ts';

const touch = () => toolUse('Bash', { command: 'touch made' });

test('start, wait, permit and log get a task done, and none of them settles a card by being there', async () => {
  const world = await scene(replies([text('Why.'), ask(WHICH_DATABASE)], [touch()], [text('All done.')], echo));
  const id = await ok(world, 'start', '--name', 'storage', 'add storage', ...MANUAL);
  const follower = world.terminal(['log', 'storage', '--follow']);

  const asked = await world.tandem(['wait', 'storage', '--json']);
  const cards = JSON.parse(await ok(world, 'permit', 'ls', '--json'));
  expect(cards).toMatchObject([{ kind: 'question', explanation: 'Why.' }]);
  expect([asked.code, JSON.parse(asked.stdout)]).toMatchObject([
    3,
    [{ id, name: 'storage', state: 'waiting', cards, problem: null, unsent: [], pending: [] }],
  ]);
  await follower.shows(/Why\.\n.*Which database\?/);
  expect(await listed(world)).toMatchObject([{ viewers: 0, doing: 'question: Which database?' }]);

  await ok(world, 'permit', 'allow', 'storage', '--option', 'SQLite');
  expect(await world.tandem(['wait'])).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/needs you[\s\S]*touch made/),
  });
  const chat = await world.tandem(['chat', '--session', 'storage', 'never mind']);
  expect(chat).toMatchObject({ code: 1, stderr: expect.stringContaining('would refuse the open permission card') });
  const sent = await world.tandem(['send', 'storage', 'and the docs', '--wait']);
  expect(sent).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining('queued behind a permission') });
  expect(world.model.requests).toHaveLength(2);

  await ok(world, 'permit', 'allow', 'storage');
  expect(await ok(world, 'wait', 'storage')).toBe('storage is idle.');
  expect([world.read('made'), world.model.requests.at(-1)?.prompt]).toEqual(['', 'and the docs']);
  await follower.shows('Heard: and the docs');

  const live = await ok(world, 'log', 'storage');
  expect(live).toMatch(
    /^› add storage\nWhy\.\nAnswered: .*SQLite.*\n✓ Which database\?\nChose .*\n✓ .*touch made.*\n\nAll done\.\n› and the docs\n/,
  );
  await ok(world, 'stop', 'storage');
  expect((await follower.exited).exitCode).toBe(0);
  expect([await ok(world, 'log', 'storage'), await ok(world, 'wait', 'storage')]).toEqual([live, 'storage has ended.']);
  expect(jsonLines(await ok(world, 'log', 'storage', '--json', '--tail', '4'))).toMatchObject([
    { type: 'tool', sessionId: id, name: 'Bash', status: 'completed' },
    { type: 'text', text: 'All done.' },
    { type: 'user', text: 'and the docs' },
    { type: 'text' },
  ]);
});

test('wait tells a timeout, the first to be ready, a cancel, a failure and a dead host apart', async () => {
  const script = ({ prompt }: ModelRequest) =>
    prompt === 'fail'
      ? apiError(400, 'No such luck')
      : [text(`Heard: ${prompt}\n`), ...(prompt.includes('slow') ? [hold()] : [])];
  const world = await scene(script);
  await ok(world, 'start', '--name', 'one', 'slow');
  await until(async () => (await ok(world, 'log', 'one')).includes('Heard: slow'));
  await ok(world, 'start', '--name', 'two', 'quick');
  expect(await ok(world, 'wait', 'one', 'two', '--any')).toBe('two is idle.');
  const late = await world.tandem(['wait', 'one', 'two', '--timeout', '0.2']);
  expect(late).toMatchObject({ code: 4, stdout: 'one is still working.\ntwo is idle.\n' });

  expect((await world.tandem(['send', 'one', 'next'])).stderr).toContain('queued until the running turn has ended');
  const woken = world.tandem(['wait', 'one']);
  expect(await ok(world, 'cancel', 'one')).toBe('Cancelled the turn of one, and dropped 1 queued message.');
  expect((await listed(world)).map(({ state }) => state)).toEqual(['idle', 'idle']);
  expect(await woken).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^tandem: one did not finish. Cancelled.\nNot sent: next\n/),
  });

  expect(await refused(world, 'send', 'two', 'fail', '--wait')).toContain('No such luck');
  await ok(world, 'stop', 'two');
  expect(await refused(world, 'wait', 'two')).toContain('No such luck');

  await ok(world, 'send', 'one', 'slow too');
  await until(() => world.model.requests.at(-1)?.prompt.endsWith('slow too'));
  const waiting = refused(world, 'wait', 'one');
  process.kill(Number((await listed(world))[0]?.pid), 'SIGKILL');
  expect(await waiting).toContain('cut off while');
  expect(await refused(world, 'cancel', 'one')).toContain('cut off while');
  expect(await ok(world, 'send', 'one', 'again', '--wait')).toBe('Heard: again');
  await ok(world, 'wait', 'one');
  expect(world.model.requests.map(({ prompt }) => prompt)).not.toContain('next');
});

test('a prompt that Claude does not take is never reported as sent', async () => {
  const block = { type: 'command', command: 'if grep -q secret; then echo "No secrets." >&2; exit 2; fi' };
  const world = await scene(echo, {
    settings: { hooks: { UserPromptSubmit: [{ hooks: [block] }] } },
    files: { '.claude/commands/tell.md': 'Tell $ARGUMENTS' },
  });
  const broken = await world.tandem(['start', 'go', '--', '--no-such-flag']);
  expect(broken).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/not sent.*no-such-flag/) });
  expect(await listed(world, '--all')).toEqual([]);

  const started = await world.tandem(['start', '--json'], { input: 'from stdin\n' });
  const { id, prompt } = JSON.parse(started.stdout);
  expect(prompt).toBe('sent');
  await ok(world, 'wait', id);
  expect(await refused(world, 'send', id, 'a secret')).toMatch(/not sent.*No secrets\./);
  expect(await world.tandem(['wait', id])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not sent.*No secrets\./),
  });
  expect(await refused(world, 'send', id, '/tell a secret')).toMatch(/not sent.*No secrets\./);
  expect(await refused(world, 'send', id, ' ')).toContain('There is no prompt');
  expect(world.model.requests.map((request) => request.prompt)).toEqual(['from stdin']);
});

test('a command counts as sent if Claude Code knows it, whatever it leaves behind', async () => {
  const slow = hold();
  const world = await scene(replies([slow, text('A heron walks in.')], echo), {
    files: { '.claude/commands/tell.md': 'Tell $ARGUMENTS' },
  });
  const id = await ok(world, 'start', '/tell a joke');
  slow.release();
  await ok(world, 'wait');
  expect(await refused(world, 'send', id, '/tel')).toMatch(/not sent.*Unknown command: \/tel/);
  for (const command of ['/tmp is full', '/help', '/rewind']) {
    await world.tandem(['wait']);
    expect(await world.tandem(['send', id, command])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^Sent/),
    });
  }
  expect(world.model.requests.at(-1)?.prompt.trim()).toBe('/tmp is full');
});

test('send keeps to its timeout before Claude has the message, and log tells of those that it never got', async () => {
  const slow = { type: 'command', command: 'if grep -q slow; then touch reached; sleep 20; fi' };
  const world = await scene(echo, { settings: { hooks: { UserPromptSubmit: [{ hooks: [slow] }] } } });
  const id = await ok(world, 'start', 'first');
  await ok(world, 'wait');
  const follower = world.terminal(['log', id, '--follow']);
  await follower.shows('Heard: first');
  const taken = refused(world, 'send', id, 'slow');
  await until(() => world.read('reached') !== undefined);
  expect((await world.tandem(['send', id, 'and the docs'])).stderr).toContain('queued');
  await ok(world, 'cancel');
  expect(await taken).toContain('not sent');
  await follower.shows(/Heard: first\nThe message was not sent\. Stopped.*\nIt read: slow\n/);
  expect(await ok(world, 'log', '--tail', '1')).toMatch(/^The message was not sent\..*\nIt read: and the docs$/);

  const late = await world.tandem(['send', id, 'slow again', '--wait', '--timeout', '0.2']);
  expect(late).toMatchObject({ code: 4, stderr: expect.stringContaining('has yet to take the message') });
  const waiting = world.terminal(['send', id, 'last', '--wait']);
  await waiting.shows('queued');
  await ok(world, 'cancel');
  await waiting.shows('The message was not sent.');
  expect((await waiting.exited).exitCode).toBe(1);
});

test('a message outlives the editor whose session it was queued in, and a flag that cannot apply says so', async () => {
  const slow = hold();
  const world = await scene(replies([text('First.\n'), slow], [ask(WHICH_DATABASE)]));
  const session = await world.session();
  session.prompt('first').catch(() => undefined);
  await slow.reached;
  const sent = await world.tandem([
    'send',
    session.id,
    'second',
    '--trust',
    '--questions',
    'card',
    '--',
    '--add-dir',
    '/',
  ]);
  expect(sent.stderr).toContain('Ignored --trust, --add-dir, as the session is live already.');

  const chat = world.terminal(['chat', '--session', session.id, '--questions', 'text']);
  await chat.shows('First.');
  slow.release();
  await chat.shows('1. Postgres');
  expect(JSON.parse(await ok(world, 'permit', 'ls', '--json'))).toMatchObject([{ kind: 'question' }]);
  chat.kill();
  await Promise.all([chat.exited, session.editor.close()]);
  await ok(world, 'permit', 'allow', '--option', 'DuckDB');
  await until(() => world.lastResult()?.text.includes('DuckDB'));
  await until(() => world.processes().length === 0, 'the session to end with its last message');
});

test('chat --json prints the events of log --json, and says which background command it ends', async () => {
  const server = toolUse('Bash', { command: 'sleep 300', description: 'Serve', run_in_background: true });
  const world = await scene(replies([text('Starting.'), server], [text('It runs.')]));
  const { code, stdout, stderr } = await world.tandem(['chat', '--json', 'serve', '--', '--allowedTools', 'Bash']);
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/^This background command was ended with the session: .*(Serve|sleep)/),
  ]);

  const events = jsonLines(stdout);
  expect(events.at(-1)).toMatchObject({ type: 'turn-end', stopReason: 'end_turn' });
  await until(() => world.processes().length === 0);
  const logged = jsonLines(await ok(world, 'log', events[0].sessionId, '--json'));
  const settled = (all: typeof events) =>
    all
      .filter(({ type, status }) => type === 'user' || type === 'text' || status === 'completed')
      .map(({ messageId: _, ...rest }) => rest);
  expect(settled(events)).toHaveLength(3);
  expect(events.findLast(({ type }) => type === 'tool')).toMatchObject({ status: 'running' });
  expect(settled(logged)).toEqual(settled(events));
});

test.each([
  ['on its own terminal', []],
  ['for one turn', ['--json']],
])("chat %s shows what Claude's spinner says while nothing else comes", async (_, flags) => {
  const thought = hold();
  const world = await scene(replies([thought, text('At last.')]));
  const chat = world.terminal(['chat', 'think', ...flags]);
  await until(async () => {
    const word = /^\S+…/.exec((await listed(world))[0]?.doing ?? '')?.[0];
    return word && chat.screen().includes(word);
  });
  thought.release();
  await chat.shows('At last.');
  await until(() => !chat.screen().includes('…'));
});

test("send leaves a live session's way of asking alone, whatever the shell's default", async () => {
  const world = await scene(replies([text('Hello.')], [ask(WHICH_DATABASE)]));
  const session = await world.session();
  const sent = await world.tandem(['send', session.id, 'hi', '--wait'], { env: { TANDEM_QUESTIONS: 'card' } });
  expect(sent).toMatchObject({ code: 0, stdout: 'Hello.\n' });
  await ok(world, 'chat', '--session', session.id, 'ask');
  expect([session.cards(), world.lastResult()?.text]).toEqual([[], expect.stringContaining('plain text')]);
});
