import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pong, replies, type Scene, scene, text, toolUse, until } from '../support/index.ts';

const find = (world: Scene, pattern: RegExp) => world.processes().find(({ command }) => pattern.test(command));
const CLAUDE = /--settings=/;
const HOST = /bin\/host\.js/;
const stateFolder = (world: Scene, ...parts: string[]) => join(world.home.home, '.tandem', ...parts);
const kill = (world: Scene, pattern: RegExp) => process.kill(find(world, pattern)?.pid ?? Number.NaN, 'SIGKILL');

describe('what keeps Claude from working ends the prompt with its cause and remedy', () => {
  test.each([
    {
      what: 'no Claude Code',
      options: { claude: undefined, env: { PATH: '/nowhere', CLAUDE_CODE_EXECUTABLE: 'no-such-claude' } },
      says: /not found.*\.local\/bin\/no-such-claude/s,
    },
    { what: 'no login', options: { env: { ANTHROPIC_API_KEY: undefined } }, says: /claude auth login/ },
    { what: 'no first run', options: { onboarded: false, env: { ANTHROPIC_API_KEY: undefined } }, says: /first-run/ },
    { what: 'hooks switched off', options: { settings: { disableAllHooks: true } }, says: /disableAllHooks/ },
    { what: 'an exit at start', options: {}, args: ['--', '--no-such-flag'], says: /unknown option.*--no-such-flag/s },
  ])('$what', async ({ options, args, says }) => {
    const world = await scene(pong, options);
    const session = await world.session({ args });
    await expect(session.prompt('Go')).rejects.toThrow(says);
  });
});

test("a user's list of allowed hook addresses gets ours added", async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'touch made' })]), {
    settings: { allowedHttpHookUrls: ['http://127.0.0.1:1/theirs'] },
  });
  const session = await world.session();
  void session.prompt('Go');
  expect((await session.nextCard()).title).toBe('touch made');
});

test.each([
  { victim: 'Claude', patterns: [CLAUDE] },
  { victim: 'the host', patterns: [HOST] },
  { victim: 'both', patterns: [CLAUDE, HOST] },
])('with $victim killed, the prompt fails, nothing is left, and the conversation goes on', async ({ patterns }) => {
  const commands = [
    toolUse('Bash', { command: 'sleep 78', run_in_background: true }),
    toolUse('Bash', { command: 'touch made' }),
  ];
  const world = await scene(replies([text('remember the heron')], commands));
  const session = await world.session();
  await session.prompt('one');
  const turn = session.prompt('two');
  const card = await session.nextCard();
  await until(() => find(world, /^sleep 78/));
  const victims = patterns.map((pattern) => find(world, pattern)?.pid ?? Number.NaN);
  for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of victims) process.kill(pid, signal);
  await expect(turn).rejects.toThrow('Send a message to go on');
  await until(() => card.withdrawn);
  expect(session.toolCalls().filter(({ status }) => status === 'pending' || status === 'in_progress')).toEqual([]);

  await session.prompt('three');
  expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toContain('remember the heron');
  expect([find(world, /^sleep 78/), world.read('made')]).toEqual([undefined, undefined]);
});

test.each(['stdin', 'SIGTERM', 'SIGKILL'] as const)(
  'an editor that goes by %s leaves only what was detached',
  async (how) => {
    const command = 'nohup sleep 80 >/dev/null 2>&1 & sleep 79';
    const settings = { hooks: { SessionEnd: [{ hooks: [{ type: 'command', command: 'sleep 0.3; touch ended' }] }] } };
    const world = await scene(
      replies(
        [toolUse('Bash', { command: 'nohup sleep 80 >/dev/null 2>&1 &' })],
        [toolUse('Bash', { command: 'sleep 79' })],
      ),
      { settings },
    );
    const session = await world.session({ onCard: (card) => card.choose('allow_once') });
    void session.prompt(command);
    await until(() => find(world, /^sleep 79/));
    if (how === 'stdin') void session.editor.close();
    else session.editor.child.kill(how);
    await until(() => world.processes().every(({ command: left }) => left === 'sleep 80'));
    expect([world.processes().length, readdirSync(stateFolder(world, 'live')), world.read('ended')]).toEqual([
      1,
      [],
      '',
    ]);
  },
);

test('a session that was never prompted leaves nothing, and a killed host is swept by the next', async () => {
  const world = await scene(pong);
  const killed = await world.session();
  await until(() => find(world, CLAUDE));
  kill(world, HOST);
  const session = await world.session();
  await until(() => !readdirSync(stateFolder(world, 'live')).some((name) => name.startsWith(killed.id)));
  await until(() => find(world, new RegExp(session.id)));
  await Promise.all([killed.editor.close(), session.editor.close()]);
  await until(() => world.processes().length === 0);
  const left = readdirSync(world.home.home, { recursive: true }).map(String);
  expect(left.filter((path) => /\.jsonl$|\.tandem\/(live|sessions)\/./.test(path))).toEqual([]);
});

test('the hook server wants its secret and a bounded body, and neither secret nor text gets out', async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'env' })], [text('a private reply')]));
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  await session.prompt('a private prompt');
  const settingsFile = /--settings=(\S+)/.exec(find(world, CLAUDE)?.command ?? '')?.[1] ?? '';
  const { url, headers } = JSON.parse(readFileSync(settingsFile, 'utf8')).hooks.Stop[0].hooks[0];
  const post = (given: object, body: string) =>
    new Promise((resolve, reject) => {
      request(url, { method: 'POST', headers: { ...given } }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body);
    });
  expect(await post({}, '{}')).toBe(401);
  expect(await post({ authorization: 'Bearer wrong' }, '{}')).toBe(401);
  expect(await post({ ...headers, 'content-length': 65 * 1024 * 1024 }, '{}')).toBe(413);
  expect(await post(headers, 'a private {broken body')).toBe(200);
  expect(await session.prompt('Again')).toMatchObject({ stopReason: 'end_turn' });

  const logs = readdirSync(stateFolder(world, 'logs')).map((name) =>
    readFileSync(stateFolder(world, 'logs', name), 'utf8'),
  );
  const visible = [...logs, world.lastResult()?.text, ...world.processes().map(({ command }) => command)].join('\n');
  expect(visible).toContain(`TANDEM_SESSION=${session.id}`);
  expect(visible).not.toContain(headers.authorization.split(' ')[1]);
  expect(logs.join()).not.toContain('private');
  expect(statSync(settingsFile).mode & 0o777).toBe(0o600);
});

test('a state folder that cannot be written is an error, and the session goes on when it can', async () => {
  // With the mod, a prompt needs no file.
  const world = await scene(pong, { mods: false });
  const session = await world.session();
  await session.prompt('one');
  const folder = dirname(/--settings=(\S+)/.exec(find(world, CLAUDE)?.command ?? '')?.[1] ?? '');
  // Writing to /dev/full fails as on a full disk.
  symlinkSync('/dev/full', join(folder, `offer.${find(world, HOST)?.pid}.tmp`));
  await expect(session.prompt('two')).rejects.toThrow(/Cannot write/);
  await session.prompt('three');
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['one', 'three']);
});
