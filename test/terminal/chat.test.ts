import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  apiError,
  ask,
  echo,
  hold,
  KEYS,
  replies,
  type Scene,
  scene,
  TANDEM,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';

const MANUAL = ['--', '--permission-mode', 'manual'];
const CTRL_D = '\x04';
const prompts = (s: Scene) => s.model.requests.map(({ prompt }) => prompt).filter(Boolean);

describe('tandem chat on a terminal', () => {
  test('/exit leaves, and is no answer to an open question', async () => {
    const s = await scene(replies([ask(WHICH_DATABASE)]));
    const chat = s.terminal(['chat', '--keep-alive', 'pick', 'one']);
    await chat.shows('A number');
    chat.type('/exit\r');
    expect((await chat.exited).exitCode).toBe(0);
    expect((await s.tandem(['permit', 'ls'])).stdout).toContain('Which database?');
    expect((await s.tandem(['permit', 'allow', '--option', 'sqllite'])).stderr).toContain(
      'It has "Postgres", "SQLite"',
    );
  });

  test('streams text, asks numbered cards after it, cancels, and comes back to the conversation', async () => {
    const [midText, endless] = [hold(), hold()];
    const s = await scene(
      replies(
        [text(['First line.\nSome ', midText, '\x1b]0;owned\x07reasons.']), ask(WHICH_DATABASE)],
        [toolUse('Bash', { command: 'touch made' })],
        [text('All done.')],
        [text(['Thinking it over.\n', endless])],
        echo,
      ),
    );
    const chat = s.terminal(['chat', 'pick', 'one', ...MANUAL]);
    await chat.shows(/First line\.\nSome/);
    midText.release();
    await chat.shows(/\nSome \S+reasons\..*Which database\?.*2\. SQLite.*A number/s);
    expect(chat.output()).not.toContain('\x1b]0;');
    chat.type('7\r');
    await chat.shows('There is no option 7');
    chat.type('2\r');

    await chat.shows(/touch made.*Choose 1 to/s);
    expect(s.lastResult()?.text).toContain('"Which database?"="SQLite"');
    chat.type('\r');
    await chat.shows(/Choose 1 to.*Choose 1 to/s);
    expect(s.read('made')).toBeUndefined();
    chat.type('1\r');
    await chat.shows(/✓ .*touch made.*All done\.\n+›$/s);
    expect(s.read('made')).toBe('');

    chat.paste('two\rlines');
    chat.type(KEYS.enter);
    await chat.shows('Thinking it over.');
    chat.type(KEYS.ctrlC);
    await chat.shows('Cancelled.');
    await until(() => s.model.requests.at(-1)?.hungUp);
    expect(prompts(s)).toEqual(['pick one', 'two\nlines']);
    chat.type(CTRL_D);
    expect((await chat.exited).exitCode).toBe(0);
    await until(() => s.processes().length === 0);

    const [, id = ''] = /tandem chat --session (\w+)/.exec(chat.screen()) ?? [];
    const again = s.terminal(['chat', '--session', id]);
    await again.shows(/› pick one.*All done\./s);
    again.type('still there?\r');
    await again.shows(/Heard: .*still there\?/s);
    expect(JSON.stringify(s.model.requests.at(-1)?.body.messages)).toContain('All done.');
  });

  test("shares an editor's session, never takes a draft for an answer, and outlives the host", async () => {
    const beforeCard = hold();
    const s = await scene(replies([text(['Reasons.\n', beforeCard]), ask(WHICH_DATABASE)], [text('Noted.')], echo));
    const session = await s.session({ profile: 'zed' });
    const chat = s.terminal(['chat', '--session', session.id]);
    await chat.shows('›');
    const turn = session.prompt('from the editor');
    await chat.shows(/› from the editor.*Reasons\./s);
    chat.type('1');
    await chat.shows(/› 1$/);
    beforeCard.release();
    await chat.shows(/clear it to answer.*› 1$/s);
    chat.type(KEYS.ctrlC);
    await chat.shows(/A number.*$/);
    (await session.nextCard()).submit({ question_0: 'DuckDB' });
    await turn;
    await chat.shows(/Noted\.\n+›$/);
    expect(s.lastResult()?.text).toContain('="DuckDB"');

    await s.tandem(['stop', session.id]);
    await chat.shows('The session has ended.');
    chat.type('go on\r');
    await chat.shows('Heard: go on');
    expect(JSON.stringify(s.model.requests.at(-1)?.body.messages)).toContain('from the editor');
  });
});

describe('tandem chat without a terminal', () => {
  test('prints the reply, gets a question as text, and takes the answer in a second run', async () => {
    const s = await scene(replies([ask(WHICH_DATABASE)], [text('Which database? 1. Postgres')], echo));
    const asked = await s.tandem(['chat'], { input: 'pick one\n' });
    expect(asked).toMatchObject({ code: 0, stdout: 'Which database? 1. Postgres\n' });
    expect(s.lastResult()?.text).toContain('plain text');
    expect(asked.stderr).not.toContain('✗');

    const [, id = ''] = /To answer: tandem chat --session (\w+)/.exec(asked.stderr) ?? [];
    expect(await s.tandem(['chat', '--session', id, '1'])).toMatchObject({ code: 0, stdout: 'Heard: 1\n' });
    expect(s.model.requests.at(-1)?.firstPrompt).toBe('pick one');
    await until(() => s.processes().length === 0);
  });

  test('attaches what is piped in beside a prompt', async () => {
    const s = await scene();
    const piped = await s.tandem([], { command: ['sh', '-c', `echo a diff to read | node '${TANDEM}' chat Review`] });
    expect(piped).toMatchObject({ code: 0, stdout: 'Done.\n' });
    expect(prompts(s)[0]).toMatch(/^Review/);
    expect(JSON.stringify(s.model.requests[0]?.body.messages)).toContain('a diff to read');
  });

  test('refuses a permission and exits with the reason', async () => {
    const s = await scene(replies([toolUse('Bash', { command: 'touch made' })]));
    const { code, stderr } = await s.tandem(['chat', 'go', ...MANUAL]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/Refused a permission card.*touch made.*--allowedTools/s);
    expect(s.read('made')).toBeUndefined();
  });

  test('does not trust a folder unless told to, and fails with an API error', async () => {
    const s = await scene(() => apiError(400, 'The heron is out'), { trusted: false });
    expect(await s.tandem(['chat', 'go'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--trust') });
    expect(s.model.requests).toEqual([]);
    const { code, stdout, stderr } = await s.tandem(['chat', '--trust', 'go']);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toContain('The heron is out');
  });

  test.each([
    [[], 'There is no prompt'],
    [['--session', 'abc', 'hello'], 'There is no session "abc"'],
    [['--session', 'abc', '--', '-c'], 'both name a session'],
    [['--demo', 'hello'], 'takes no prompt'],
    [['hello', '--', '--settings', '{'], 'cannot be read as JSON'],
  ])('chat %j says what is wrong', async (args, message) => {
    const { code, stderr } = await (await scene()).tandem(['chat', ...args]);
    expect(code).toBe(1);
    expect(stderr).toContain(message);
  });
});

describe('the demo', () => {
  const stateOf = ({ home }: Scene) => [
    readdirSync(home.root, { recursive: true }),
    readFileSync(`${home.configDir}/.claude.json`, 'utf8'),
  ];

  test("explains, asks, and edits as the answer says, leaving the user's home and model alone", async () => {
    const s = await scene();
    const before = stateOf(s);
    const demo = s.terminal(['chat', '--demo'], { rows: 70 });
    await demo.shows(/scripted model.*no login and no network.*I would take SQLite.*2\. Postgres.*A number/s);
    demo.type('2\r');
    await demo.shows(/Your answer reached me: Postgres\..*\+ ?storage = "Postgres".*Choose 1 to/s);
    demo.type('1\r');
    expect((await demo.exited).exitCode).toBe(0);
    expect(demo.screen()).toMatch(/now reads:\s+name = "notes"\nstorage = "Postgres"/);
    expect(s.model.requests).toEqual([]);
    expect(stateOf(s)).toEqual(before);
  });

  test("with no terminal and no Claude Code installed, shows the question as text on the checkout's own", async () => {
    const s = await scene(undefined, { claude: undefined });
    const { code, stdout, stderr } = await s.tandem(['chat', '--demo', '--trust']);
    expect(stderr).toContain('Ignored --trust');
    expect(stdout).toMatch(/I would take SQLite.*Where should the notes be stored\?\n1\. SQLite/s);
    expect(code).toBe(0);
  });
});
