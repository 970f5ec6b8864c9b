import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cardOutcome } from '../../src/host/client/connect.ts';
import { ask, KEYS, replies, scene, text, toolUse, until, WHICH_DATABASE } from '../support/index.ts';
import { sceneHere } from '../support/scene-here.ts';

test("an approval that loses to a refusal in Claude's own dialog is told so", async () => {
  const world = await scene(({ prompt }) =>
    /^make-\d+$/m.test(prompt) ? [toolUse('Bash', { command: `touch ${/make-\d+/.exec(prompt)}` })] : [text('Ok.')],
  );
  const session = await world.session();
  await session.prompt('Hello');
  const terminal = world.terminal(['attach']);
  const claude = world.claudes()[0]?.pid ?? Number.NaN;

  // A frozen Claude gets the key and the approval at once. The key nearly always wins.
  for (let round = 1; ; round++) {
    const turn = session.prompt(`make-${round}`);
    const card = await session.nextCard();
    const number = await until(() => /(\d)\. No$/m.exec(terminal.screen())?.[1]);
    // A dialog ignores keys at first, so one that moves its highlight shows that it is ready.
    await until(() => !/❯ 1\./.test(terminal.screen()) || terminal.type(KEYS.down));
    process.kill(claude, 'SIGSTOP');
    terminal.type(number);
    await world.tandem(['permit', 'allow', session.id, card.id]);
    process.kill(claude, 'SIGCONT');
    await turn;
    if (world.read(`make-${round}`) === undefined) break;
  }
  await until(() => session.text().includes('It was refused there.'));
  const keptForReload = readFileSync(join(world.home.home, `.tandem/outcomes/${session.id}.jsonl`), 'utf8');
  expect(keptForReload).toContain('It was refused there.');
});

test('a question that Claude times out says so, on its card and in its result, live and on load', async () => {
  const timedOut = /timed out after 2 s, and Claude went on without an answer/;
  // The setting's shortest time is a minute, which this variable cuts.
  const options = { settings: { askUserQuestionTimeout: '60s' }, env: { CLAUDE_AFK_TIMEOUT_MS: '2000' } };
  const world = await sceneHere(replies([ask(WHICH_DATABASE)], [text('I picked one.')]), options);
  const session = await world.session();
  const turn = session.prompt('Go');
  const card = await session.nextCard();
  await turn;
  expect(await cardOutcome(session.id, card.id)).toMatch(timedOut);
  await session.editor.close();
  for (const view of [session, await (await world.editor()).loadSession(session.id)])
    expect(JSON.stringify(view.toolCalls())).toMatch(timedOut);
});
