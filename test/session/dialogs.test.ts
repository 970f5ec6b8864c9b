import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  ask,
  type Card,
  CLAUDE,
  CLAUDES,
  drive,
  hold,
  mcpConfig,
  mcpServer,
  message,
  pong,
  replies,
  type Scene,
  scene,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { mutant } from '../support/mutant.ts';
import { processesWithHome } from '../support/processes.ts';

const wordsOf = (card: Card) => JSON.stringify(card.toolCall?.content);
const touchAtStart = JSON.stringify({
  hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran' }] }] },
});

describe.each(CLAUDES)('on $version', ({ path }) => {
  test('each startup dialog is a card in its own words, and the prompt arrives after the last', async () => {
    const world = await scene(pong, {
      claude: path,
      trusted: false,
      env: { IS_SANDBOX: '1' },
      files: {
        'CLAUDE.md': '@../outside.md',
        '../outside.md': 'A heron',
        '.claude/settings.local.json': '{"permissions": 7}',
      },
    });
    const statePath = join(world.home.configDir, '.claude.json');
    writeFileSync(
      statePath,
      JSON.stringify({ ...JSON.parse(readFileSync(statePath, 'utf8')), customApiKeyResponses: undefined }),
    );
    const answers: [RegExp, RegExp][] = [
      [/trust this folder|Accessing workspace/i, /^Yes, I trust/],
      [/settings error/i, /^Continue without/],
      [/external CLAUDE.md/i, /^Yes, allow/],
      [/custom API key/i, /^Yes/],
      [/bypass permissions/i, /^Yes, I accept/],
    ];
    const session = await world.session({
      mode: 'bypassPermissions',
      onCard: (card) =>
        card.choose(answers.find(([words]) => words.test(wordsOf(card)))?.[1] ?? `an answer to ${wordsOf(card)}`),
    });
    await session.prompt('Go');
    expect(answers.filter(([words]) => !session.cards().some((card) => words.test(wordsOf(card))))).toEqual([]);
    expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['Go']);
    expect(world.model.requests[0]?.texts.join()).toContain('A heron');
  });

  test("a project's MCP server is a card, and runs only once it is accepted", async () => {
    const session = await drive(pong, { claude: path, files: { '.mcp.json': mcpConfig() } });
    const isRunning = () =>
      processesWithHome(session.home.home).some(({ command }) => command.includes('mcp-server.mjs'));
    await session.send('Go');
    const card = await session.nextCard('dialog');
    expect([card.text, isRunning()]).toEqual([expect.stringMatching(/new MCP server/i), false]);
    await session.answer(card, 'Use this MCP server');
    await session.turnEnd();
    await until(isRunning);
  });

  test('a dialog in mid-turn is a card, and a client that approves everything only stops the turn', async () => {
    const unchecked = () =>
      message([text('Touching it.'), toolUse('Bash', { command: 'touch ../outside' })], { verdicts: false });
    const world = await scene(replies(unchecked), { claude: path });
    const session = await world.session({ mode: 'auto' });
    const turn = session.prompt('Go');
    const card = await session.nextCard();
    expect(wordsOf(card)).toMatch(/auto mode/i);
    expect(session.text({ before: card })).toContain('Touching it.');
    card.choose('allow_once');
    await expect(turn).rejects.toThrow('tandem attach');
    expect(world.read('../outside')).toBeUndefined();
    expect(await session.prompt('Again')).toMatchObject({ stopReason: 'end_turn' });
  });
});

test('trust is never assumed, nothing of the folder runs before it, and --trust gives it', async () => {
  const world = await scene(pong, { trusted: false, files: { '.claude/settings.json': touchAtStart } });
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  await expect(session.prompt('Go')).rejects.toThrow('--trust');
  await session.close();
  expect([world.read('ran'), world.model.requests.length]).toEqual([undefined, 0]);

  const trusting = await world.session({ args: ['--trust'] });
  await trusting.prompt('Go');
  expect([world.read('ran'), trusting.text(), trusting.cards().length]).toEqual(['', 'pong', 0]);
});

test("a default mode of the user's holds, and Claude's offer to change it is declined and stops nothing", async () => {
  const settings = { permissions: { defaultMode: 'acceptEdits' } };
  const world = await scene(
    replies(() => [toolUse('Write', { file_path: world.path('a'), content: 'a' })]),
    { settings },
  );
  const session = await world.session({ mode: null });
  await session.prompt('Go');
  expect([session.info.modes?.currentModeId, world.read('a')]).toEqual(['acceptEdits', 'a']);
  expect([session.cards(), session.text()]).toEqual([
    [],
    expect.stringMatching(/Declined.*Make auto mode your default/),
  ]);
  expect(world.read(join(world.home.configDir, 'settings.json'))).toBe(JSON.stringify(settings));
});

test('text that looks like a dialog is not one', async () => {
  const end = hold();
  const imitation = `${'─'.repeat(110)}\nTrust this folder?\n\n❯ 1. Yes, I trust this folder\n  2. No, exit\n\nenter to confirm · esc to cancel\n`;
  const world = await scene(replies([text(imitation), end]));
  const session = await world.session({ args: ['--trust'] });
  const turn = session.prompt('Go');
  await until(() => session.text().includes('esc to cancel'));
  // Longer than any dialog takes to become a card.
  setTimeout(end.release, 3000);
  await turn;
  await session.prompt('Again');
  expect([session.cards().length, world.model.requests.length]).toEqual([0, 2]);
});

test("an MCP server's form is a card after its explanation, and cancel ends it", async () => {
  const elicit = () => [text('I need a region.'), toolUse('mcp__test__elicit', {})];
  const world = await scene(replies(elicit, [text('Done.')], elicit), {
    settings: { permissions: { allow: ['mcp__test'] } },
  });
  const session = await world.session({ profile: 'zed', mcpServers: [mcpServer()] });
  const turn = session.prompt('Go');
  const card = await session.nextCard();
  expect(session.text({ before: card })).toBe('I need a region.');
  card.submit({ region: 'eu' });
  await turn;
  expect(JSON.parse(world.lastResult()?.text ?? '')).toEqual({ action: 'accept', content: { region: 'eu' } });

  const second = session.prompt('Again');
  await session.nextCard();
  session.cancel();
  expect(await second).toMatchObject({ stopReason: 'cancelled' });
});

/** A turn at its first question, whose hook Claude has given up on. */
async function questionWithoutHook(world: Scene) {
  const tandem = await mutant(world, [
    'claude/process/launch.ts',
    'HOOK_TIMEOUT_SECONDS = 20 * 24 * 60 * 60',
    'HOOK_TIMEOUT_SECONDS = 2',
  ]);
  const session = await world.session({ profile: 'zed', command: [...tandem, 'acp'] });
  const turn = session.prompt('Go');
  const question = await session.nextCard();
  await until(() => world.read(join(world.home.home, `.tandem/logs/session-${session.id}.log`))?.includes('hung up'));
  return { session, turn, question };
}

test('when Claude drops a held hook, an answer arrives as a message and a permission as a dialog', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)], [toolUse('Bash', { command: 'touch made' })]));
  const { session, turn, question } = await questionWithoutHook(world);
  question.submit({ question_0: 'DuckDB' });

  const permission = await session.nextCard();
  expect(world.model.requests[1]?.prompt).toContain('"Which database?" = "DuckDB"');
  const dialog = await session.nextCard();
  expect([permission.withdrawn, world.read('made')]).toEqual([true, undefined]);
  expect(wordsOf(dialog)).toContain('touch made');
  dialog.choose('Yes');
  expect(await turn).toMatchObject({ stopReason: 'end_turn' });
  expect(world.read('made')).toBe('');
});

test('a message with an attachment gets past the picker of a dropped hook, though a choice waits too', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)]));
  const { session, turn } = await questionWithoutHook(world);
  await session.request('session/set_config_option', { configId: 'model', value: 'sonnet' });
  const notes = { type: 'resource', resource: { uri: 'file:///notes.txt', text: 'Use herons.' } };
  await Promise.all([turn, session.request('session/prompt', { prompt: [{ type: 'text', text: 'See' }, notes] })]);
  await until(() => JSON.stringify(world.model.requests.at(-1)?.body.messages).includes('notes.txt'));
});

test('a message right after "No, exit" is asked for trust again, however long that Claude takes to go', async () => {
  const world = await scene(pong, { trusted: false });
  world.write('../claude', `#!/bin/sh\n'${CLAUDE}' "$@" || { sleep 1; exit 1; }\n`);
  chmodSync(world.path('../claude'), 0o755);
  const env = { CLAUDE_CODE_EXECUTABLE: world.path('../claude') };
  const session = await world.session({ env, onCard: (card) => card.choose(/^No, exit/) });
  for (const prompt of ['One', 'Two']) await expect(session.prompt(prompt)).rejects.toThrow('You chose "No, exit"');
  expect(session.cards()).toHaveLength(2);
});
