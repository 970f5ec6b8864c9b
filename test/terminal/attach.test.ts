import { chmodSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import {
  ask,
  echo,
  hold,
  KEYS,
  replies,
  type Scene,
  scene,
  TANDEM,
  type Terminal,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { stateAfter } from '../support/screen-state.ts';

const PAGE_DOWN = '\x1b[6~';
const prompts = (s: Scene) => s.model.requests.map(({ prompt }) => prompt);
const inputLine = (terminal: Terminal) => terminal.lines()[terminal.cursor().y] ?? '';
/** Claude draws a rule above its input box, as wide as it believes the terminal to be. */
const drawnWidth = (terminal: Terminal) => terminal.lines()[terminal.cursor().y - 1]?.trimEnd().length;

async function live(s: Scene): Promise<{ id: string; pid: number; state: string; viewers: number }[]> {
  return JSON.parse((await s.tandem(['ls', '--json'])).stdout);
}

async function ready(terminal: Terminal) {
  await until(
    () => /^❯\s/.test(`${inputLine(terminal)} `),
    () => `the input box on this screen:\n${terminal.screen()}`,
  );
  return terminal;
}

async function draft(terminal: Terminal, words: string) {
  (await ready(terminal)).paste(words);
  await until(() => inputLine(terminal).includes(words));
}

async function say(terminal: Terminal, words: string) {
  await draft(terminal, words);
  terminal.type(KEYS.enter);
}

/** Claude ignores keys for a moment after a dialog opens, so a person who is that quick presses again. */
async function press(terminal: Terminal, key: string, hasWorked: () => unknown) {
  terminal.type(key);
  const again = setInterval(() => hasWorked() || terminal.type(key), 500);
  await until(hasWorked).finally(() => clearInterval(again));
}

describe('tandem run', () => {
  test("feels like claude: its arguments, colours, a paste, Ctrl+G, Ctrl+C, a resize and Claude's own exit", async () => {
    const s = await scene(echo, { files: { 'editor.sh': '#!/bin/sh\nprintf "from my editor" > "$1"\n' } });
    chmodSync(s.path('editor.sh'), 0o755);
    const args = ['run', '--model', 'haiku', '--append-system-prompt', 'Speak like a heron.', 'first words'];
    const terminal = s.terminal(args, { env: { VISUAL: s.path('editor.sh'), COLORTERM: 'truecolor' } });
    await terminal.shows('Heard: first words');
    expect(s.model.requests[0]?.model).toContain('haiku');
    expect(s.model.requests[0]?.system).toContain('Speak like a heron.');
    expect(terminal.output()).toContain('\x1b[38;2;');

    await say(terminal, 'pasted 日本語');
    await terminal.shows('Heard: pasted');
    await draft(terminal, 'never sent');
    terminal.type(KEYS.ctrlC);
    await until(() => !terminal.screen().includes('never sent'));
    terminal.type(KEYS.ctrlG);
    await until(() => inputLine(terminal).includes('from my editor'));
    terminal.type(KEYS.enter);
    await terminal.shows('Heard: from my editor');
    expect(prompts(s)).toEqual(['first words', 'pasted 日本語', 'from my editor']);

    terminal.resize(70, 30);
    await until(() => drawnWidth(terminal) === 70);
    await say(terminal, '/exit');
    expect((await terminal.exited).exitCode).toBe(0);
    expect(await stateAfter(terminal.output())).toEqual(await stateAfter(''));
    await until(() => s.processes().length === 0);
  });

  test("gives Claude's own words and exit code when it refuses to start", async () => {
    const terminal = (await scene()).terminal(['run', '--no-such-flag']);
    expect((await terminal.exited).exitCode).toBe(1);
    expect(terminal.screen()).toContain("unknown option '--no-such-flag'");
  });

  test('stands in for a claude that opens no session', async () => {
    const s = await scene(echo);
    expect(await s.tandem(['run', '-p', 'hello'])).toMatchObject({ code: 0, stdout: 'Heard: hello\n' });
    expect((await s.tandem(['run', 'mcp', 'get', 'nothing'])).code).toBe(1);
  });

  test("leaves a startup dialog to Claude's own interface", async () => {
    const s = await scene(echo, { trusted: false });
    const terminal = s.terminal(['run', 'hello']);
    await terminal.shows(/❯.*No, exit/);
    expect(s.model.requests).toEqual([]);
    // Nothing shows when the dialog takes keys for good: it undoes those that come before a person could have read it.
    await sleep(1500);
    await press(terminal, PAGE_DOWN, () => /❯.*Yes/.test(terminal.screen()));
    terminal.type(KEYS.enter);
    await terminal.shows('Heard: hello');
  });

  test('--continue and --resume join a live session, and go on with an ended one under its id', async () => {
    const s = await scene(echo);
    const session = await s.session();
    await session.prompt('remember the heron');
    const continued = s.terminal(['run', '--continue', 'and the crane']);
    await continued.shows('Heard: and the crane');
    await until(() => session.text().includes('Heard: and the crane'));

    await say(continued, '/clear');
    await until(() => !continued.screen().includes('crane'));
    await session.prompt('after clearing');
    const [claude] = s.claudes();
    const claudeId = JSON.parse(s.read(`${s.home.configDir}/sessions/${claude?.pid}.json`) ?? '').sessionId;
    expect(claudeId).not.toBe(session.id);
    const resumed = s.terminal(['run', '--resume', claudeId]);
    await resumed.shows('❯ after clearing');
    expect(s.claudes()).toEqual([claude]);

    await s.tandem(['stop', session.id]);
    await Promise.all([continued.exited, resumed.exited]);
    await s.terminal(['run', '-r', session.id.slice(0, 8), 'once more']).shows('Heard: once more');
    expect(JSON.stringify(s.model.requests.at(-1)?.body.messages)).toContain('after clearing');
    expect(await live(s)).toMatchObject([{ id: session.id }]);
  });
});

describe('an editor and a terminal on one session', () => {
  test('each sees what the other sends, a draft is put back, and a mode change is reported', async () => {
    const s = await scene(echo);
    const terminal = s.terminal(['run', '--permission-mode', 'manual']);
    await say(terminal, 'typed before joining');
    await terminal.shows('Heard: typed before joining');
    const [{ id = '' } = {}] = await live(s);
    const session = await (await s.editor()).loadSession(id);
    await say(terminal, 'typed after joining');
    await until(() => session.text().includes('Heard: typed after joining'));

    await draft(terminal, 'half a thought');
    await session.prompt('sent from the editor');
    await terminal.shows(/❯ sent from the editor.*Heard: sent from the editor/s);
    await until(() => inputLine(terminal).includes('half a thought'));
    await say(terminal, ', finished');
    await until(() => session.text().includes('Heard: half a thought, finished'));

    const typed = ['typed before joining', 'typed after joining', 'half a thought, finished'];
    expect(prompts(s)).toEqual([typed[0], typed[1], 'sent from the editor', typed[2]]);
    expect(session.updates('user_message_chunk')).toMatchObject(typed.map((words) => ({ content: { text: words } })));
    expect(session.text().match(/Heard/g)).toHaveLength(4);

    terminal.type(KEYS.shiftTab);
    await until(() => session.updates('current_mode_update').at(-1)?.currentModeId === 'acceptEdits');
    expect(s.claudes()).toHaveLength(1);
  });

  test("a card answered in Claude's own dialog is withdrawn from the editor, and the other way round", async () => {
    const touch = (name: string) => toolUse('Bash', { command: `touch ${name}` });
    const [first, second] = [hold(), hold()];
    const s = await scene(
      replies([text('Some reasons.'), ask(WHICH_DATABASE)], [first, touch('first')], [second, touch('second')]),
    );
    const session = await s.session({ profile: 'zed' });
    const turn = session.prompt('go');
    const question = await session.nextCard();
    const terminal = s.terminal(['attach']);
    await terminal.shows(/Some reasons\..*2\. SQLite/s);
    await press(terminal, '2', () => question.withdrawn);
    first.release();

    const permission = await session.nextCard();
    expect(s.lastResult()?.text).toContain('"Which database?"="SQLite"');
    await terminal.shows(/touch first.*❯ 1\. Yes/s);
    await press(terminal, '1', () => permission.withdrawn);
    second.release();

    const last = await session.nextCard();
    await terminal.shows(/touch second.*❯ 1\. Yes/s);
    last.choose('allow_once');
    expect(await turn).toMatchObject({ stopReason: 'end_turn' });
    await ready(terminal);
    expect([s.read('first'), s.read('second')]).toEqual(['', '']);
  });

  test('with --keep-alive, an open card survives the editor and a dropped terminal', async () => {
    const s = await scene(replies([text('Some reasons.'), ask(WHICH_DATABASE)]));
    const session = await s.session({ args: ['--keep-alive'], profile: 'zed' });
    session.prompt('go').catch(() => {});
    await session.nextCard();
    session.editor.child.kill('SIGKILL');
    const dropped = s.terminal(['attach', session.id.slice(0, 4)]);
    await dropped.shows('3. DuckDB');
    dropped.kill('SIGHUP');
    await until(async () => (await live(s))[0]?.viewers === 0);

    const back = await (await s.editor({ profile: 'zed' })).loadSession(session.id);
    const card = await back.nextCard();
    expect(back.text({ before: card })).toContain('Some reasons.');
    card.submit({ question_0: 'DuckDB' });
    await until(() => s.lastResult()?.text.includes('="DuckDB"'));
  });
});

describe('tandem attach', () => {
  test('Ctrl+] leaves the session running, and the size follows the terminal last used', async () => {
    const s = await scene(echo);
    const first = s.terminal(['run', 'hello']);
    await first.shows('Heard: hello');
    first.type(KEYS.detach);
    expect((await first.exited).exitCode).toBe(0);
    expect(first.screen()).toMatch(/Return to it: tandem attach \w{8}$/);
    await until(async () => (await live(s))[0]?.viewers === 0);

    const wide = s.terminal(['attach'], { cols: 110 });
    await wide.shows('Heard: hello');
    await until(() => drawnWidth(wide) === 110);
    const narrow = s.terminal(['attach'], { cols: 60 });
    await until(() => drawnWidth(narrow) === 60 && drawnWidth(wide) === 60);
    wide.type('a');
    await until(() => drawnWidth(wide) === 110);
    narrow.type('b');
    await until(() => drawnWidth(wide) === 60 && inputLine(wide).includes('ab'));
    narrow.type(KEYS.detach);
    await until(() => drawnWidth(wide) === 110);
  });

  test('the mouse and panels work, and the terminal is restored on every way out', async () => {
    const long = Array.from({ length: 80 }, (_, line) => `line ${line}.`).join('\n\n');
    const s = await scene(replies([text(long)]), { settings: { tui: 'fullscreen' } });
    const session = await s.session();
    await session.prompt('hello');
    const shell = s.terminal(['--norc', '-i'], { command: ['bash'], env: { PS1: 'shell> ', TERM: 'xterm-256color' } });
    shell.type(`bind 'set enable-bracketed-paste off'; stty -g > before\r`);
    const attachPid = () => s.processes().find(({ command }) => command.endsWith('tandem.js attach'))?.pid ?? NaN;
    let round = 0;

    async function attach(command = `node ${TANDEM} attach`) {
      shell.type(`clear; ${command}\r`);
      await until(async () => (await stateAfter(shell.output())).bracketedPasteMode);
      await ready(shell);
    }
    async function expectRestored(exitCode: number) {
      await until(() => inputLine(shell).startsWith('shell>'));
      shell.type(`echo $? $(stty -g) > after${++round}\r`);
      expect(await until(() => s.read(`after${round}`))).toBe(`${exitCode} ${s.read('before')}`);
      expect(await stateAfter(shell.output())).toEqual(await stateAfter(''));
    }

    await attach();
    await shell.shows('line 79.');
    expect(await stateAfter(shell.output())).toMatchObject({ screen: 'alternate', mouseTrackingMode: 'any' });
    shell.type('\x1b[<64;10;10M'.repeat(10));
    await until(() => !shell.screen().includes('line 79.'));
    await say(shell, '/help');
    await shell.shows(/Shortcuts/);
    shell.type(KEYS.escape);
    (await ready(shell)).type(KEYS.detach);
    await expectRestored(0);

    await attach();
    shell.type('\x1a');
    await expectRestored(128 + constants.signals.SIGTSTP);
    await attach('fg');
    process.kill(attachPid(), 'SIGTERM');
    await expectRestored(143);

    await attach();
    process.kill(s.claudes()[0]?.pid ?? NaN, 'SIGKILL');
    await expectRestored(137);

    // After being killed, Claude Code comes back on the main screen, so this covers its other renderer.
    await attach();
    process.kill((await live(s))[0]?.pid ?? NaN, 'SIGKILL');
    await expectRestored(1);
    await shell.shows(`tandem attach ${session.id.slice(0, 8)}`);
  });

  test('says what is wrong when there is no session or no terminal', async () => {
    const s = await scene();
    expect(await s.tandem(['attach'])).toMatchObject({ code: 1, stderr: expect.stringContaining('no live session') });
    await s.session();
    expect(await s.tandem(['attach'])).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a terminal') });
  });
});
