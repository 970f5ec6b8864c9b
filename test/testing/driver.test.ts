import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ask, drive, hold, replies, text, toolUse, WHICH_DATABASE } from '../support/index.ts';
import { processesWithHome } from '../support/processes.ts';

test('a test answers a question, refuses one call and allows another, and leaves nothing behind', async () => {
  const copy = (to: string) => toolUse('Bash', { command: `cp notes/a.txt ${to}` });
  const script = replies(
    [text('Why.'), ask(WHICH_DATABASE)],
    [text('Then this.'), copy('b')],
    [copy('c')],
    [text('Done.')],
  );
  const session = await drive(script, { files: { 'notes/a.txt': 'oat milk' } });
  await session.send('go');

  const question = await session.nextCard('question');
  expect([question.textBefore, question.questions[0]?.question]).toEqual(['Why.', 'Which database?']);
  await expect(session.answer(question, 'Oracle')).rejects.toThrow('names no option');
  await session.answer(question, { answers: { 'Which database?': 'SQLite' } });
  const first = await session.nextCard('permission');
  expect([first.textBefore, await session.screen()]).toEqual([
    'Then this.',
    expect.stringContaining('cp notes/a.txt b'),
  ]);
  await session.deny(first, { message: 'Call it c.' });
  await session.allow(await session.nextCard());

  expect(await session.turnEnd()).toEqual({ stopReason: 'end_turn', text: 'Why.\n\nThen this.\n\nDone.' });
  const results = session.model.requests.flatMap((request) => request.results.map((result) => result.text));
  expect(results).toEqual([
    expect.stringContaining('SQLite'),
    expect.stringContaining('Call it c.'),
    expect.any(String),
  ]);
  expect(readFileSync(join(session.home.cwd, 'c'), 'utf8')).toBe('oat milk');
  expect(session.events.filter(({ type }) => type === 'card-closed')).toHaveLength(3);

  await session.dispose();
  expect([existsSync(session.home.root), processesWithHome(session.home.home)]).toEqual([false, []]);
});

test("a wait that fails shows Claude's screen and the last events", async () => {
  const slow = hold();
  const session = await drive(replies([text('No question here.')], [text('Half of it\n'), slow]));
  await session.send('go');
  await expect(session.nextCard()).rejects.toThrow(
    /^The turn ended without a card\.\n\n── Claude's screen ──\n[\s\S]*❯ go[\s\S]*── The last events ──\n[\s\S]*"text":"No question here\."/,
  );
  await session.turnEnd();
  await session.send('more');
  await slow.reached;
  await expect(session.turnEnd({ timeoutMs: 50 })).rejects.toThrow(
    /^Waited 50 ms for the end of the turn\.[\s\S]*❯ more/,
  );
  session.cancel();
  expect(await session.turnEnd()).toMatchObject({ stopReason: 'cancelled' });
});
