import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/lib/text.ts';
import {
  ask,
  KEYS,
  type ModelRequest,
  mcpServer,
  question,
  replies,
  type Scene,
  scene,
  TANDEM,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';

const EXTRAS = question("Which of Zoë's extras?", ['Auth', 'Logs, rotated', 'Café'], { multiSelect: true });
const touch = (name: string) => toolUse('Bash', { command: `touch ${name}` });
const permit = (world: Scene, ...args: string[]) => world.tandem(['permit', ...args]);
const json = async (world: Scene, ...args: string[]) => JSON.parse((await world.tandem([...args, '--json'])).stdout);
const failure = (cause: string | RegExp) => ({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });

/** Pastes into a shell the first command in `output` that matches. */
function paste(world: Scene, output: string, wanted = /./) {
  const line = output.match(/tandem permit .*/g)?.find((command) => wanted.test(command));
  const script = `tandem() { ${[process.execPath, TANDEM].map(shellQuote).join(' ')} "$@"; }; ${line ?? 'exit 9'}`;
  return world.tandem(['-c', script], { command: ['/bin/sh'] });
}

test('with no session, the lists are empty and an answer fails', async () => {
  const world = await scene();
  expect([await json(world, 'ls'), await json(world, 'permit', 'ls')]).toEqual([[], []]);
  expect(await permit(world, 'allow')).toEqual(failure('no open card'));
  expect(await permit(world, 'deny', 'abc')).toEqual(failure('no live session "abc"'));
  expect(await world.tandem(['stop', 'abc'])).toEqual(failure('no live session "abc"'));
});

test('a question is listed with its explanation, outlasts bad input, and takes a UTF-16 file', async () => {
  const call = ask(WHICH_DATABASE, EXTRAS);
  const world = await scene(replies([text('It has to run on a laptop.'), call], [ask(EXTRAS)]));
  const session = await world.session({ profile: 'zed' });
  const turn = session.prompt('go');
  const form = await session.nextCard();

  const { stdout } = await permit(world, 'ls');
  for (const part of [session.id.slice(0, 8), world.home.cwd, '> It has to run on a laptop.', 'SQLite: About SQLite'])
    expect(stdout).toContain(part);
  expect(await json(world, 'permit', 'ls')).toMatchObject([
    { id: `${call.id}-questions`, sessionId: session.id, kind: 'question', input: call.input },
  ]);

  writeFileSync(world.path('latin.json'), Buffer.from('{"database":"SQLite","extras":"Café"}', 'latin1'));
  for (const [flags, cause] of [
    [[], 'needs an answer'],
    [['--input', '{oops'], 'not valid JSON'],
    [['--input', '{"colour":"red"}'], 'no question "colour"'],
    [['--input', '{"database":"SQLite"}'], 'no answer to "Which of'],
    [['--input', '@missing.json'], 'no such file'],
    [['--input', '@latin.json'], 'Save it as UTF-8'],
    [['--input', '-'], 'is empty'],
  ] as const) {
    const oneLineThenExample = new RegExp(`^tandem: .*${cause}.*\nFor example: tandem permit allow .* --input '.*\n$`);
    expect(await permit(world, 'allow', ...flags)).toEqual(failure(oneLineThenExample));
  }
  expect(await permit(world, 'allow', session.id, 'toolu_other')).toEqual(failure('has no card "toolu_other"'));
  expect(form.withdrawn).toBe(false);

  const saved = '\uFEFF{\r\n"DATABASE": "a flat file",\r\n"2": "cafe\u0301 , logs, rotated"\r\n}\r\n';
  writeFileSync(world.path('answers.json'), saved, 'utf16le');
  const answered = await permit(world, 'allow', session.id.slice(0, 4), '--input', '@answers.json');
  expect(answered).toMatchObject({ code: 0, stdout: expect.stringMatching(/"a flat file".*free text/) });
  await session.nextCard();
  expect(form.withdrawn).toBe(true);
  expect(world.lastResult()?.text).toMatch(/="a flat file".*="Café, Logs, rotated"/);

  // The line that was listed for the first card must not answer the second.
  expect(await paste(world, stdout)).toEqual(failure(/already answered.*a flat file/s));
  expect((await paste(world, (await permit(world, 'ls')).stdout)).code).toBe(0);
  await turn;
  expect(world.lastResult()?.text).toContain(`"Which of Zoë's extras?"="Auth, Logs, rotated"`);
});

test('of several answers at once one wins, and the others and a late editor are told which', async () => {
  const call = ask(WHICH_DATABASE);
  const world = await scene(replies([call]));
  const session = await world.session();
  const turn = session.prompt('go');
  const buttons = await session.nextCard();

  const labels = ['Postgres', 'SQLite', 'DuckDB'];
  const results = await Promise.all(
    labels.map((label) => permit(world, 'allow', session.id, `${call.id}-questions`, '--option', label)),
  );
  await turn;
  const winner = labels[results.findIndex(({ code }) => code === 0)];
  const told = new RegExp(`already answered.*${winner}`, 'is');
  expect(world.lastResult()?.text).toContain(`="${winner}"`);
  expect(results.filter(({ code }) => code !== 0)).toEqual([failure(told), failure(told)]);

  buttons.choose('SQLite');
  await until(() => told.test(session.text()));
});

test('a permission shows its whole command or diff, and is refused, edited, widened or interrupted', async () => {
  const script = Array.from({ length: 60 }, (_, step) => `touch step-${step}`).join('\n');
  const world = await scene(
    replies(
      [toolUse('Bash', { command: script })],
      [touch('original')],
      () => [toolUse('Write', { file_path: world.path('notes.txt'), content: 'one\n\x1b[31mtwo\n' })],
      () => [toolUse('Write', { file_path: world.path('unasked.txt'), content: '' })],
      [toolUse('Bash', { command: 'node -e "fs.mkdirSync(\'never\')"' })],
    ),
  );
  const session = await world.session();
  const turn = session.prompt('go');

  await session.nextCard();
  expect((await permit(world, 'ls')).stdout).toContain(script.replace(/^/gm, '│ '));
  expect(await permit(world, 'allow', '--remember')).toEqual(failure('never a permission'));
  await permit(world, 'deny', '--message', 'One file will do');

  await session.nextCard();
  expect(world.lastResult()).toMatchObject({ isError: true, text: expect.stringContaining('One file will do') });
  await world.tandem(['permit', 'allow', '--input', '-'], { input: '{"command": "touch edited"}' });

  await session.nextCard();
  expect(JSON.stringify(world.model.requests.at(-1)?.blocks)).toMatch(/user edited this call.*touch edited/);
  expect(session.text()).toContain('Allowed with edited input: {"command":"touch edited"}');
  const { stdout } = await permit(world, 'ls');
  expect(stdout).toContain('│ +one\n│ +\\x1b[31mtwo');
  await paste(world, stdout, /--option/);

  await session.nextCard();
  const asked = world.model.requests.length;
  expect((await permit(world, 'deny', '--interrupt', '--message', 'No folders')).code).toBe(0);
  await turn;
  expect(world.model.requests).toHaveLength(asked);
  await session.prompt('go on');
  expect(JSON.stringify(world.model.requests.at(-1)?.blocks)).toContain('No folders');
  expect(readdirSync(world.home.cwd).sort()).toEqual(['edited', 'notes.txt', 'unasked.txt']);
});

test('a plan takes feedback and then its next mode, and a form takes its content', async () => {
  const writePlan = ({ body }: ModelRequest) => {
    const file_path = JSON.stringify(body).match(/\/[^\s"\\`]+\/plans\/[\w-]+\.md/)?.[0];
    return [toolUse('Write', { file_path, content: 'Rewrite it all' })];
  };
  const propose = () => [toolUse('ExitPlanMode', {})];
  const world = await scene(replies(writePlan, propose, propose, [toolUse('mcp__test__elicit', {})]), {
    settings: { permissions: { allow: ['mcp__test__elicit'] } },
  });
  const session = await world.session({ mode: 'plan', mcpServers: [mcpServer()] });
  const turn = session.prompt('go');

  await session.nextCard();
  expect((await permit(world, 'ls')).stdout).toContain('│ Rewrite it all');
  await permit(world, 'deny', '--message', 'Do less');

  await session.nextCard();
  expect(world.lastResult()?.text).toContain('Do less');
  expect(await permit(world, 'allow', '--option', 'nonsense')).toEqual(failure('names no option'));
  expect((await permit(world, 'allow', '--option', 'acceptEdits')).code).toBe(0);

  await session.nextCard();
  await until(() => session.updates('current_mode_update').at(-1)?.currentModeId === 'acceptEdits');
  expect(await permit(world, 'allow', '--input', '{"region":"mars"}')).toEqual(failure('one of "eu", "us"'));
  await permit(world, 'allow', '--input', '{"Region":"US"}');
  await turn;
  expect(JSON.parse(world.lastResult()?.text ?? '')).toEqual({ action: 'accept', content: { region: 'us' } });
});

test('on a terminal a bare allow asks, and stops at Ctrl+C or an answer from elsewhere', async () => {
  const world = await scene(replies([text('Two things to settle.'), ask(WHICH_DATABASE, EXTRAS)], [ask(EXTRAS)]));
  const session = await world.session();
  const turn = session.prompt('go');
  await session.nextCard();

  const abandoned = world.terminal(['permit', 'allow']);
  await abandoned.shows('/skip:');
  abandoned.type(KEYS.ctrlC);
  expect((await abandoned.exited).exitCode).toBe(1);
  expect(abandoned.screen()).toMatch(/^tandem: No answer was given/m);

  const terminal = world.terminal(['permit', 'allow']);
  await terminal.shows(/Two things to settle[\s\S]*2\. SQLite[\s\S]*\/skip:/);
  terminal.type(`2${KEYS.enter}`);
  await terminal.shows('Numbers such as');
  terminal.type(`3, 1${KEYS.enter}`);
  expect((await terminal.exited).exitCode).toBe(0);
  await session.nextCard();
  expect(world.lastResult()?.text).toMatch(/="SQLite".*="Café, Auth"/);

  const overtaken = world.terminal(['permit', 'allow']);
  await overtaken.shows('/skip:');
  await permit(world, 'allow', '--input', '{"extras":"Auth"}');
  expect((await overtaken.exited).exitCode).toBe(1);
  expect(overtaken.screen()).toMatch(/already answered.*Auth/s);
  await turn;
});

test('a startup dialog takes only a named option', async () => {
  const world = await scene(replies([text('Hello.')]), { trusted: false });
  const session = await world.session();
  const turn = session.prompt('go');
  await session.nextCard();

  expect(await permit(world, 'allow')).toEqual(failure('needs an answer'));
  const [{ id, options }] = await json(world, 'permit', 'ls');
  const yes = options.find(({ label }: { label: string }) => label.startsWith('Yes'));
  expect((await permit(world, 'allow', id, '--option', yes.id)).code).toBe(0);
  await turn;
  expect(session.text()).toContain('Hello.');
});

test('sessions of two editors are listed, told apart and stopped', async () => {
  const world = await scene(({ results, prompt }) => (results.length > 0 ? [text('Done.')] : [touch(prompt)]));
  const [one, two] = [await world.session(), await world.session()];
  const turn = one.prompt('one');
  two.prompt('two');
  await Promise.all([one.nextCard(), two.nextCard()]);

  const listed = [one, two].map(({ id }) =>
    expect.objectContaining({
      id,
      cwd: world.home.cwd,
      title: expect.any(String),
      state: 'waiting',
      pid: expect.any(Number),
      viewers: 1,
    }),
  );
  expect(await json(world, 'ls')).toEqual(expect.arrayContaining(listed));
  expect((await world.tandem(['ls'])).stdout).toMatch(new RegExp(`^${one.id.slice(0, 8)} .* waiting .* /`, 'm'));
  expect(await permit(world, 'allow')).toEqual(
    failure(/2 open cards fit.*\nFor example: tandem permit allow \w+ toolu/),
  );
  expect(await permit(world, 'allow', one.id, '')).toEqual(failure('is empty'));
  expect(await permit(world, 'allow', '')).toEqual(failure('is empty'));
  expect(await world.tandem(['stop'])).toEqual(failure('more than one live session'));

  expect((await world.tandem(['stop', two.id.slice(0, 8)])).code).toBe(0);
  expect(await json(world, 'ls')).toMatchObject([{ id: one.id }]);
  await permit(world, 'allow');
  await turn;
  expect(readdirSync(world.home.cwd)).toEqual(['one']);
});

test('Claude can neither allow a card nor store an answer from its own shell', async () => {
  const tandem = [process.execPath, TANDEM].map(shellQuote).join(' ');
  const command = `${tandem} permit allow; ${tandem} prefs set 'Which database?' SQLite`;
  const world = await scene(replies([toolUse('Bash', { command })]));
  await (await world.session({ onCard: (card) => card.choose('allow_once') })).prompt('go');
  expect(world.lastResult()?.text.match(/does not run inside a Tandem session/g)).toHaveLength(2);
});

test('a remembered answer skips the card only while it covers the whole of it', async () => {
  const otherOptions = question('Which database?', ['Redis', 'Mongo']);
  const asks = [[WHICH_DATABASE], [WHICH_DATABASE], [otherOptions], [WHICH_DATABASE, EXTRAS], [WHICH_DATABASE]];
  const world = await scene(replies(...asks.map((questions) => [ask(...questions)])));
  const session = await world.session({ profile: 'zed' });
  const turn = session.prompt('go');
  const shown = () => JSON.stringify(session.updates());

  await session.nextCard();
  await permit(world, 'allow', '--option', 'DuckDB', '--remember');
  const changed = await session.nextCard();
  expect(JSON.stringify(changed.fields)).toContain('Redis');
  expect(world.lastResult()?.text).toMatch(/stored preferences[\s\S]*"Which database\?" = "DuckDB"/);
  expect(shown()).toMatch(/To forget it: tandem prefs rm --(global|project \S+) 'Which database\?'/);
  expect(session.toolCalls().map(({ status }) => status)).not.toContain('failed');
  await permit(world, 'allow', '--option', 'Redis');

  expect(Object.keys((await session.nextCard()).fields)).toEqual(expect.arrayContaining(['question_0', 'question_1']));
  await permit(world, 'allow', '--input', '["SQLite","Auth"]', '--remember', '--global');
  await turn;
  expect(world.lastResult()?.text).toContain('"Which database?" = "DuckDB"');
  expect(await json(world, 'prefs', 'ls')).toEqual([
    { question: 'Which database?', picked: ['DuckDB'], project: world.home.cwd },
    { question: 'Which database?', picked: ['SQLite'] },
    { question: EXTRAS.question, picked: ['Auth'] },
  ]);
});

test('with damaged preferences the question is asked, the damage reported, and the file left', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)]));
  const file = join(world.home.home, '.tandem/preferences.json');
  mkdirSync(dirname(file), { mode: 0o700 });
  writeFileSync(file, '{"version":');
  const session = await world.session();
  const turn = session.prompt('go');

  expect(session.text({ before: await session.nextCard() })).toContain('is damaged');
  expect(await permit(world, 'allow', '--option', 'SQLite', '--remember')).toEqual(failure('is damaged'));
  await permit(world, 'allow', '--option', 'DuckDB');
  await turn;
  expect(world.lastResult()?.text).toContain('="DuckDB"');
  expect(readFileSync(file, 'utf8')).toBe('{"version":');
});
