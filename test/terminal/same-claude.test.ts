import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLAUDE, echo, KEYS, type ModelRequest, type Scene, scene, text, toolUse, until } from '../support/index.ts';
import { ok } from '../support/shell.ts';
import type { Terminal } from '../support/terminal.ts';
import { boxHolds, submit } from '../support/together.ts';

const statusLine = (words: string) => ({ statusLine: { type: 'command', command: `echo ${words}` } });
/** It stands for VS Code, which gives the text only to a caller that waits. */
const CODE = `#!/bin/sh\nfor file; do :; done\n[ "$1" = -w ] && printf "from the window" >"\${file%:1}"\n`;
/** The variables that the docs list as Tandem's, and those that differ between any two runs. */
const OWN_VARIABLES =
  /^(TANDEM_(SESSION|RUN|HOME|MOD_SOCKET)|CLAUDE_CODE_DISABLE_AGENT_VIEW|CLAUDE_AX_STARTUP_QUIET_MS|USER|_)=/;
const OF_THE_RUN =
  /^(CLAUDE_PID|CLAUDE_CODE_(SESSION_ID|CHILD_NOTES_DIR|MESSAGING_\w+)|ANTHROPIC_BASE_URL|\w*(PROXY|proxy))=/;

const WAYS = {
  alone: async (world: Scene) => world.terminal([], { command: [CLAUDE] }),
  run: async (world: Scene) => world.terminal(['run']),
  attach: async (world: Scene) => {
    const id = await ok(world, 'start');
    await until(async () => (await ok(world, 'log', id, '--json').then(() => world.claudes().length)) > 0);
    return world.terminal(['attach', id]);
  },
};

function modesOf(terminal: Terminal) {
  const modes = new Map<string, string>();
  for (const [, list = '', state = ''] of terminal.output().matchAll(/\[\?([\d;]+)([hl])/g))
    for (const mode of list.split(';')) modes.set(mode, state);
  // Of the mouse's modes only the widest counts, and the rest come and go with each frame.
  const lasting = [...modes].filter(([mode, state]) => state === 'h' && !['25', '1000', '1002', '2026'].includes(mode));
  return { on: lasting.map(([mode]) => mode).sort(), hasExtendedKeys: /\[>[1-9]\d*u/.test(terminal.output()) };
}

/** Plays the same keys, and gives all that a person or the model could tell apart. */
async function lived(way: keyof typeof WAYS) {
  const script = ({ prompt }: ModelRequest) =>
    prompt === 'from the window' ? [text('Looking.'), toolUse('Bash', { command: 'env >variables' })] : [text('Done.')];
  const settings = {
    ...statusLine('LINE-ONE'),
    permissions: { allow: ['Bash'] },
    showTurnDuration: false,
    spinnerTipsEnabled: false,
  };
  const world = await scene(script, { settings, env: { EDITOR: 'code' }, files: { '../bin/code': CODE } });
  chmodSync(world.path('../bin/code'), 0o755);
  world.home.env.PATH = `${world.path('../bin')}:${world.home.env.PATH}`;
  const terminal = await WAYS[way](world);
  terminal.onOutput((data) => data.includes('\x1b[?u') && terminal.type('\x1b[?0u'));
  await terminal.shows('LINE-ONE');
  terminal.type(KEYS.ctrlG);
  await boxHolds(terminal, 'from the window');
  terminal.type(KEYS.enter);
  await terminal.shows('Done.');
  world.write(join(world.home.configDir, 'settings.json'), JSON.stringify({ ...settings, ...statusLine('LINE-TWO') }));
  terminal.type('one\x1b[13;2u');
  await submit(terminal, 'two');
  await terminal.shows(/Done\.[\s\S]*Done\.[\s\S]*LINE-TWO/);
  await until(() => !/…|interrupt/.test(terminal.screen()));

  const plain = (words: string) => words.replaceAll(world.home.root, '/scratch');
  const variables = (world.read('variables') ?? '').split('\n');
  // Hints come and go beside the box and in the footer, where one offers the agent view.
  const lines = terminal.lines().map((line) => line.replace(/ {20}.*| · .*agents.*/, '').trimEnd());
  return {
    // The logo blinks.
    screen: plain(lines.filter(Boolean).join('\n')).replace(/[▀-▟]/g, '█'),
    modes: modesOf(terminal),
    requests: world.model.requests.map(({ model, prompt, toolNames }) => ({ model, prompt, toolNames })),
    variables: variables
      .filter((line) => !OWN_VARIABLES.test(line) && !OF_THE_RUN.test(line))
      .map(plain)
      .sort(),
  };
}

test('the same keys come to the same on Claude Code alone, under run and under attach', async () => {
  const alone = await lived('alone');
  expect([alone.requests.at(-1)?.prompt, alone.modes.hasExtendedKeys]).toEqual(['one\ntwo', true]);
  expect(await lived('run')).toEqual(alone);
  expect(await lived('attach')).toEqual(alone);
});

describe('as an alias for claude, run', () => {
  test.each([['--version'], ['daemon', 'status'], ['--bare', '--version']])(
    'leaves %s to a plain Claude Code',
    async (...args) => {
      const world = await scene();
      const [ours, theirs] = [world.terminal(['run', ...args]), world.terminal(args, { command: [CLAUDE] })];
      expect(await ours.exited).toEqual(await theirs.exited);
      expect(ours.screen().split('\n')[0]).toBe(theirs.screen().split('\n')[0]);
    },
  );

  test("takes no flag's second value for a prompt", async () => {
    const world = await scene(echo);
    const terminal = world.terminal(['run', '--channels', 'server:a', 'server:b']);
    await terminal.shows('❯');
    await until(() => world.claudes()[0]?.command.includes('server:a server:b'));
    await submit(terminal, 'Hello');
    await terminal.shows('Heard: Hello');
    expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['Hello']);
  });
});
