import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { hold, IS_THOROUGH, KEYS, type ModelRequest, pong, type SceneOptions, scene, until } from '../support/index.ts';

const LOOKS: [name: string, options: SceneOptions][] = [
  ['the full-screen renderer', { env: { CLAUDE_CODE_NO_FLICKER: '1' } }],
  ['the inline renderer', { env: { CLAUDE_CODE_NO_FLICKER: '0' } }],
  ['screen reader mode', { settings: { axScreenReader: true } }],
];
const LONG_NAME = 'a session name that is a good deal longer than a narrow terminal is wide';
/** Ends as a dialog and an empty box would, in either look. */
const IMITATION = '❯ 1. Yes\n1. Yes\n! for shell mode\nEnter y/n:\nenter to confirm · esc to cancel\n$';

const lines = (count: number) => Array.from({ length: count }, (_, index) => `at step ${index}`).join('\n');
const holdsOnRequest = ({ prompt }: ModelRequest) => (prompt === 'hold' ? [hold()] : pong());

test.each(LOOKS)('in %s, tall prompts arrive at every size, and a tall draft is kept', async (_, options) => {
  const world = await scene(holdsOnRequest, options);
  const session = await world.session({ args: ['--', '--name', LONG_NAME] });
  const arrives = async (prompt: string) => {
    const before = world.model.requests.length;
    expect(await session.prompt(prompt)).toMatchObject({ stopReason: 'end_turn' });
    const arrived = world.model.requests.slice(before).filter((request) => request.prompt === prompt);
    expect(arrived.length, `a prompt of ${prompt.length} characters`).toBe(1);
  };
  if (IS_THOROUGH) await arrives(lines(74_000));
  await arrives(`${lines(200)}\n${IMITATION}`);
  const claudes = world.claudes();

  const terminal = world.terminal(['attach'], { cols: 80, rows: 24 });
  await terminal.shows('pong');
  const draft = lines(40).replaceAll('step', 'draft');
  for (const [index, line] of draft.split('\n').entries()) {
    terminal.paste(index === 0 ? line : `\n${line}`);
    await terminal.shows(line);
  }
  await arrives(lines(15));
  const held = session.prompt('hold');
  await until(() => world.model.requests.at(-1)?.prompt === 'hold');
  await terminal.shows('at draft 39');
  session.cancel();
  expect(await held).toMatchObject({ stopReason: 'cancelled' });
  const after = session.mark();
  terminal.type(KEYS.enter);
  await until(() => world.model.requests.at(-1)?.prompt.endsWith(draft), 'the draft to be sent');
  await until(() => session.text({ after }).includes('pong'));

  terminal.resize(20, 10);
  await arrives('word '.repeat(1200).trim());
  terminal.resize(80, 5);
  await session.setMode('acceptEdits');
  await arrives(lines(30));
  await arrives(`It fails:\n\n\t${'some words '.repeat(31)}end`);
  terminal.resize(2, 1);
  await arrives(lines(3));
  expect([session.cards(), world.claudes()]).toEqual([[], claudes]);
});

test("a view that was left open is no card and is closed for a prompt, and the user's editor gets none of its keys", async () => {
  const world = await scene(pong, {
    files: { 'my-editor': 'echo "my editor"; read -r line; printf %s "$line" > typed\n' },
    env: { EDITOR: '/bin/sh my-editor' },
  });
  const session = await world.session();
  await session.prompt('one');
  const terminal = world.terminal(['attach']);
  await terminal.shows('pong');
  terminal.type('\x0f');
  await terminal.shows('Showing detailed transcript');
  await session.prompt('two');

  terminal.type(KEYS.ctrlG);
  await terminal.shows('my editor');
  const waiting = session.prompt('three');
  // Nothing announces that no key is pressed. By now a box would have been presumed.
  await setTimeout(1500);
  terminal.type(`mine${KEYS.enter}`);
  await waiting;
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['one', 'two', 'three']);
  expect([world.read('typed'), session.cards()]).toEqual(['mine', []]);
});

test.runIf(IS_THOROUGH)(
  'a screen that never shows the input box ends in a message, and the session goes on',
  async () => {
    const world = await scene(pong, {
      files: { 'my-editor': 'echo "my editor"; read -r line\n' },
      env: { EDITOR: '/bin/sh my-editor' },
    });
    const session = await world.session();
    await session.prompt('one');
    const terminal = world.terminal(['attach']);
    await terminal.shows('pong');
    terminal.type(KEYS.ctrlG);
    await terminal.shows('my editor');
    await expect(session.prompt('two')).rejects.toThrow('Your text editor is open');
    terminal.type(KEYS.enter);
    await session.prompt('three');
    expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['one', 'three']);
  },
);
