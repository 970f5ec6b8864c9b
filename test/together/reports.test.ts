import { describe, expect, test } from 'vitest';
import { browserTest, conversation, eventually, openPage, shows } from '../support/browser.ts';
import { echo, hold, KEYS, replies, type Scene, type Session, scene, text, toolUse, until } from '../support/index.ts';
import { ok } from '../support/shell.ts';
import {
  attach,
  awaitFile,
  BOTH_WAYS,
  box,
  boxHolds,
  key,
  loggedMessages,
  USUAL_WAY,
  write,
} from '../support/together.ts';
import { serveWeb } from '../support/web.ts';

describe('after /rewind in the terminal', () => {
  async function twoTurns(mods: boolean) {
    const world = await scene(echo, { mods });
    const session = await world.session();
    await session.prompt('Kept');
    await session.prompt('Regretted');
    return { world, session };
  }

  async function rewindOneTurn(world: Scene, session: Session) {
    const terminal = await attach(world, session.id, 'Heard: Regretted');
    await write(terminal, '/rewind');
    await key(terminal, KEYS.enter, '❯ (current)');
    await key(terminal, KEYS.up, /^ +❯ Regretted/m);
    await key(terminal, KEYS.enter, '❯ 1. Restore conversation');
    terminal.type(KEYS.enter);
    await until(() => !terminal.screen().includes('Restore conversation'));
    await boxHolds(terminal, 'Regretted');
    terminal.type(KEYS.backspace.repeat('Regretted'.length));
    await until(() => box(terminal) === '');
  }

  test.each(BOTH_WAYS)('a live editor is told, and the log has what Claude remembers, $way', async ({ mods }) => {
    const { world, session } = await twoTurns(mods);
    const after = session.mark();
    await rewindOneTurn(world, session);
    await session.prompt('Instead');
    expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).not.toContain('Heard: Regretted');
    expect.soft(session.text({ after })).toMatch(/(rewound|rewind)[\s\S]*Heard: Instead/i);
    expect(await loggedMessages(world, session.id)).toEqual(['Kept', 'Instead']);
  });

  browserTest.each(USUAL_WAY)('the page drops the turn that Claude has forgotten, $way', async ({ mods }) => {
    const { world, session } = await twoTurns(mods);
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`);
    await shows(page, 'Heard: Regretted');
    await rewindOneTurn(world, session);
    // Claude Code records a rewind only with the next message, so without the mod nothing tells of it sooner.
    if (!mods) await session.prompt('Instead');
    await eventually(() => conversation(page).innerText()).not.toContain('Heard: Regretted');
    await shows(page, 'Heard: Kept');
  });
});

test.each(BOTH_WAYS)('a background command shows as running, and then as it ended, $way', async ({ mods }) => {
  const commands = [`${awaitFile('pass')}; exit 0`, `${awaitFile('fail')}; exit 3`, 'sleep 600'];
  const calls = commands.map((command) => toolUse('Bash', { command, run_in_background: true }));
  const world = await scene(replies(calls), { mods });
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  const statuses = (view: Session) =>
    calls.map(({ id }) => view.toolCalls().find(({ toolCallId }) => toolCallId === id)?.status);
  const reach = (...expected: string[]) =>
    until(
      () => statuses(session).join() === expected.join(),
      () => `the calls to be ${expected}, and not ${statuses(session)}`,
    );

  await session.prompt('Start all three');
  expect(statuses(session)).toEqual(['in_progress', 'in_progress', 'in_progress']);
  world.write('pass', '');
  await reach('completed', 'in_progress', 'in_progress');
  world.write('fail', '');
  await reach('completed', 'failed', 'in_progress');
  // Without the mod one task cannot be stopped from outside, and it ends with its session.
  if (mods) await session.request('_session/async_task/stop', { asyncTaskId: calls[2]?.id });
  else await ok(world, 'stop', session.id);
  await reach('completed', 'failed', 'failed');

  const reloaded = await (await world.editor()).loadSession(session.id);
  expect(statuses(reloaded)).toEqual(['completed', 'failed', 'failed']);
});

describe('text that was shown is there after a stop and a reload', () => {
  async function expectKept(world: Scene, session: Session, words: string) {
    await ok(world, 'stop', session.id);
    const reloaded = await (await world.editor()).loadSession(session.id);
    expect.soft(reloaded.text().split(words)).toHaveLength(2);
    expect.soft(await ok(world, 'log', session.id)).toContain(words);
  }

  test('in the middle of its message, with the mod', async () => {
    const world = await scene(replies([text(['A first line.\nAnd half of', hold()])]));
    const session = await world.session();
    session.prompt('Tell me');
    await until(() => session.text().includes('A first line.'));
    await expectKept(world, session, session.text().trim());
  });

  test.each(BOTH_WAYS)('before a card whose message has not ended, $way', async ({ mods }) => {
    const call = toolUse('Bash', { command: 'touch made' });
    const world = await scene(replies([text('Here is why.\n'), call, hold()]), { mods });
    const session = await world.session();
    session.prompt('Make it');
    expect(session.text({ before: await session.nextCard() })).toContain('Here is why.');
    await expectKept(world, session, 'Here is why.');
  });
});
