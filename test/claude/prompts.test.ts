import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLAUDES, hold, KEYS, pong, replies, scene, text, toolUse, until } from '../support/index.ts';

const AS_WRITTEN = [
  'one\ntwo\nthree\nfour\nfive\n\n  indented',
  'all:\n\tcc main.c\r\nnext',
  'C:\\temp\\',
  'smile :smi',
  '!touch ran',
  '# a heading',
  '? what',
  '& so on',
  '/etc/hosts is broken',
  '/tmp is full',
  'mail me @nobody',
  '🍺 👨‍👩‍👧 tie\u0302\u0301ng Việt 日本語 שלום',
  `${'─'.repeat(100)}\n❯ 1. Yes\n  2. No\nenter to confirm · esc to cancel`,
  ...['👨‍👩‍👧 🇩🇪 ❤️', 'नमस्ते दुनिया स्त्री', 'สวัสดีน้ำใจ', 'مرحبا بالعالم', '한국어 தமிழ்'].map((words) =>
    `${words} and `.repeat(80).trim(),
  ),
  'x',
];
const AS_CLAUDE_STRIPS_IT = [
  ['exit', 'exit.'],
  [' :wq! ', ':wq!.'],
  ['exit\u200b', 'exit.'],
  ['/api returns 500, why?', ' /api returns 500, why?'],
  ['/ is full, what can I delete?', ' / is full, what can I delete?'],
  ['/\nis the root', ' /\nis the root'],
  ['left\u200Emark', 'leftmark'],
  ['a\x1b[201~\x1b[Zb', 'a[201~[Zb'],
];

test.each(CLAUDES)('on $version, any text reaches the model once and as written', async ({ path }) => {
  const world = await scene(pong, { claude: path });
  const session = await world.session();
  const megabyte = `head ${'word '.repeat(209_000)}tail`;
  for (const [sent = '', arrived = sent] of [
    ...AS_WRITTEN.map((words) => [words]),
    ...AS_CLAUDE_STRIPS_IT,
    [megabyte],
  ]) {
    const before = world.model.requests.length;
    await session.prompt(sent);
    const prompts = world.model.requests.slice(before).map(({ prompt }) => prompt);
    expect(
      prompts.length === 1 && prompts[0] === arrived,
      `${JSON.stringify(sent.slice(0, 40))} came as ${JSON.stringify(prompts).slice(0, 200)}`,
    ).toBe(true);
  }
  expect(world.read('ran')).toBeUndefined();
  expect(session.cards()).toEqual([]);
  await expect(session.prompt(megabyte + megabyte)).rejects.toThrow('limit is 1 MB');
  await expect(session.prompt(' \u200b\n')).rejects.toThrow('empty');
});

test.each(CLAUDES)(
  'on $version, text that Claude Code has seen as a paste still arrives as the words of the user',
  async ({ path }) => {
    const world = await scene(() => (world.model.requests.length === 1 ? [hold()] : pong()), { claude: path });
    const session = await world.session();
    const long = `${'and so on 👨‍👩‍👧 tie\u0302\u0301ng 日本語 '.repeat(600)}\n\n\tthe end`;
    const cancelled = session.prompt(long);
    await until(() => world.model.requests.length);
    session.cancel();
    await cancelled;
    const longer = `${'Before it. '.repeat(2000)}${long}`;
    await session.prompt(longer);
    expect(world.model.requests.at(-1)?.prompt.endsWith(longer)).toBe(true);

    const pasted = 'one\ntwo\nthree\nfour\nfive';
    const terminal = world.terminal(['attach']);
    await terminal.shows(/pong/);
    terminal.paste(pasted);
    await terminal.shows(/Pasted text #/);
    terminal.type(KEYS.ctrlC);
    await until(() => !terminal.screen().includes('Pasted text #'));
    await session.prompt(`Read this: ${pasted}`);
    expect(world.model.requests.at(-1)?.prompt).toBe(`Read this: ${pasted}`);
  },
);

test("prompts arrive under the user's key bindings, vim mode and inline renderer, in odd folders and a thin environment", async () => {
  const world = await scene(pong, {
    folder: `it's a "földer" $HOME ${'long '.repeat(40)}name`,
    settings: { editorMode: 'vim', env: { VISUAL: 'false' } },
    env: { CLAUDE_CODE_NO_FLICKER: '0', TERM: undefined, LANG: undefined, SHELL: undefined, PATH: undefined },
  });
  const bindings = {
    enter: 'chat:newline',
    'ctrl+g': null,
    'ctrl+x ctrl+e': null,
    'alt+e': 'chat:externalEditor',
    'shift+tab': null,
    'ctrl+y': 'chat:cycleMode',
  };
  writeFileSync(
    join(world.home.configDir, 'keybindings.json'),
    JSON.stringify({ bindings: [{ context: 'Chat', bindings }] }),
  );
  const state = join(world.home.root, `stäte's $dir ${'long '.repeat(30)}end`);
  mkdirSync(state);
  const session = await world.session({ env: { TANDEM_HOME: state } });
  await session.prompt('first\nprompt');
  const claude = world.processes().find(({ isClaude }) => isClaude)?.pid;
  await session.setMode('plan');
  await session.prompt('second');
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['first\nprompt', 'second']);
  expect(world.model.requests[1]?.texts.join()).toMatch(/plan mode is active/i);
  expect(world.processes().find(({ isClaude }) => isClaude)?.pid).toBe(claude);
  await session.editor.close();
  await until(() => world.processes().length === 0);
});

test("a prompt never runs in a shell mode that was left on, and the user's editor is still theirs", async () => {
  const world = await scene(
    replies([text('ready')], [toolUse('Bash', { command: 'test -z "$VISUAL" && $EDITOR note.txt' })]),
    {
      files: { 'my-editor': 'echo "from my editor" >> "$1"\n' },
      env: { EDITOR: '/bin/sh my-editor' },
    },
  );
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  await session.prompt('Hello');
  const terminal = world.terminal(['attach', session.id]);
  await terminal.shows('ready');
  terminal.type('!');
  await terminal.shows(/^!/m);
  terminal.type('touch draft');
  await terminal.shows(/^!\stouch draft/m);

  await session.prompt('touch ran');
  expect(world.model.requests[1]?.prompt).toBe('touch ran');
  expect([world.read('ran'), world.read('draft'), world.read('note.txt')]).toEqual([
    undefined,
    undefined,
    'from my editor\n',
  ]);
  await terminal.shows(/^!\stouch draft/m);
  terminal.type(KEYS.ctrlG);
  await terminal.shows('touch draftfrom my editor');
});
