import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  ask,
  type Card,
  hold,
  loseConnection,
  pause,
  pong,
  replies,
  type Scene,
  scene,
  streamError,
  text,
  toolUse,
  until,
  usageLimit,
  WHICH_DATABASE,
} from '../support/index.ts';

const EARLY = /may still be writing/;
const touch = (name: string) => toolUse('Bash', { command: `touch ${name}` });
const wordsOf = (card: Card) => JSON.stringify(card.params);
const listed = async (world: Scene, ...command: string[]) =>
  JSON.parse((await world.tandem([...command, '--json'])).stdout);

test('without the mod and with a block that comes late, the card follows its text', async () => {
  const world = await scene(
    replies(
      [text('Because\nreasons.'), touch('a'), pause(700), touch('b')],
      [text('Done.')],
      [text('One line.'), touch('c'), pause(700), text('\nAnd more.')],
    ),
    { mods: false },
  );
  const session = await world.session();
  for (const [explanation, rest, cards] of [
    ['Because\nreasons.', '', 2],
    ['One line.', 'And more.', 1],
  ] as const) {
    const after = session.mark();
    const turn = session.prompt('Go');
    const card = await session.nextCard();
    expect(session.text({ after, before: card })).toContain(explanation);
    expect(wordsOf(card)).not.toMatch(EARLY);
    card.choose('allow_once');
    if (cards > 1) (await session.nextCard()).choose('allow_once');
    await turn;
    expect(session.text({ after }).replace(/\s|Done\.$/g, '')).toBe((explanation + rest).replace(/\s/g, ''));
  }
  expect(['a', 'b', 'c'].map((name) => world.read(name))).toEqual(['', '', '']);
});

test('without the mod a permission does not wait for a stream that stays open: its card says so, and gets the rest', async () => {
  const end = hold();
  const world = await scene(replies([text('First line\nlast line'), touch('a'), end, touch('b')]), { mods: false });
  const session = await world.session();
  const turn = session.prompt('Go');
  const card = await session.nextCard();
  expect([session.text(), wordsOf(card)]).toEqual(['First line\n', expect.stringMatching(EARLY)]);
  end.release();
  await until(() => session.text() === 'First line\nlast line');
  const open = await until(async () => (await listed(world, 'permit', 'ls')).find(({ warning }) => !warning));
  expect([open.explanation, card.withdrawn]).toEqual(['First line\nlast line', false]);
  card.choose('allow_once');
  (await session.nextCard()).choose('reject_once');
  await turn;
  expect([world.read('a'), world.read('b')]).toEqual(['', undefined]);
  expect(session.text()).toMatch(/^First line\nlast line\s*Done\.$/);
});

test('on a full disk, text still comes, and each card after it', async () => {
  const world = await scene(
    replies(pong, [text('First why.'), ask(WHICH_DATABASE)], [text('Second why.'), ask(WHICH_DATABASE)]),
  );
  const session = await world.session({ profile: 'zed', onCard: (card) => card.submit({ question_0: 'SQLite' }) });
  await session.prompt('One');
  const projects = join(world.home.configDir, 'projects');
  const transcript = join(projects, readdirSync(projects)[0] ?? '', `${session.id}.jsonl`);
  // Writing to /dev/full fails as on a full disk.
  rmSync(transcript);
  symlinkSync('/dev/full', transcript);
  const after = session.mark();
  await session.prompt('Two');
  const read = (before?: Card) => session.text({ after, before }).replace(/\s/g, '');
  expect([...session.cards(), undefined].map(read)).toEqual([
    'Firstwhy.',
    'Firstwhy.Secondwhy.',
    'Firstwhy.Secondwhy.Done.',
  ]);
  expect(session.cards().map(wordsOf).join()).not.toMatch(EARLY);
});

test('a stream that fails after a whole call leaves its card open, and the turn goes on', async () => {
  const faults = [loseConnection(), streamError()];
  const world = await scene(
    replies(
      ...faults.flatMap((fault, n) => [[text('Why.'), touch(`${n}`), pause(700), fault], [text('Carrying on.')]]),
    ),
  );
  const session = await world.session();
  for (const n of faults.keys()) {
    const after = session.mark();
    const turn = session.prompt('Go');
    const card = await session.nextCard();
    await until(() => session.text({ after }).includes('API Error'));
    expect([(await listed(world, 'ls'))[0].state, card.withdrawn]).toEqual(['waiting', false]);
    card.choose('allow_once');
    expect(await turn).toMatchObject({ stopReason: 'end_turn' });
    expect([session.text({ after }), world.read(`${n}`)]).toEqual([
      expect.stringMatching(/^Why\.\s*API Error[^\n]*\s+Carrying on\.$/),
      '',
    ]);
  }
});

test("text that Claude discards is marked so, and the retry's card follows the retry's text", async () => {
  const faults = [streamError(), loseConnection()];
  const attempts = faults.map((fault) => ({ fault, shown: hold() }));
  const world = await scene(
    replies(
      ...attempts.flatMap(({ fault, shown }) => [
        [text(['Dropped line\n', shown, fault])],
        [text('Kept line'), ask(WHICH_DATABASE)],
        [text('Done.')],
      ]),
    ),
  );
  const session = await world.session({ profile: 'zed' });
  for (const { shown } of attempts) {
    const after = session.mark();
    const turn = session.prompt('Go');
    await until(() => session.text({ after }).includes('Dropped line'));
    shown.release();
    const card = await session.nextCard();
    expect(JSON.stringify(session.updates(undefined, { after, before: card }))).toMatch(
      /Dropped line.*has discarded the unfinished text.*Kept line/,
    );
    expect((await listed(world, 'permit', 'ls'))[0].explanation).toBe('Kept line');
    card.submit({ question_0: 'SQLite' });
    await turn;
  }
});

test('a startup dialog under run is a card for the others, which only one of its options closes', async () => {
  const world = await scene(pong, { trusted: false });
  const terminal = world.terminal(['run']);
  const [card] = await until(async () => {
    const cards = await listed(world, 'permit', 'ls');
    return cards.length > 0 && cards;
  });
  expect([card.kind, (await listed(world, 'ls'))[0].state]).toEqual(['dialog', 'waiting']);
  expect(await world.tandem(['permit', 'deny'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('still waits'),
  });
  const yes = card.options.find(({ label }: { label: string }) => label.startsWith('Yes'));
  expect(await world.tandem(['permit', 'allow', '--option', yes.id])).toMatchObject({ code: 0 });
  await terminal.shows(/mode on/);
  expect(await listed(world, 'permit', 'ls')).toEqual([]);
});

test('on a subscription: a question, then the usage limit, whose menu is a card after its turn', async () => {
  const world = await scene(replies([text('Why.'), ask(WHICH_DATABASE)], pong, usageLimit(30 * 3600), pong), {
    subscription: true,
  });
  const session = await world.session({ profile: 'zed' });
  const turn = session.prompt('Go');
  const question = await session.nextCard();
  question.submit({ question_0: 'SQLite' });
  await turn;
  expect([session.text({ before: question }), world.lastResult()?.text]).toEqual([
    'Why.',
    expect.stringContaining('="SQLite"'),
  ]);

  await expect(session.prompt('More')).rejects.toThrow(/hit your limit/);
  const menu = await session.nextCard();
  expect([wordsOf(menu), (await listed(world, 'ls'))[0].state]).toEqual([
    expect.stringContaining('Stop and wait for limit to reset'),
    'waiting',
  ]);
  expect(await session.prompt('Try again')).toMatchObject({ stopReason: 'end_turn' });
  expect([menu.withdrawn, world.model.requests.at(-1)?.prompt]).toEqual([true, expect.stringContaining('Try again')]);
});

test.each(['an editor', 'a shell'])('a cancel from %s calls off the continue after a usage limit', async (from) => {
  const world = await scene(replies(usageLimit(3600)), { subscription: true });
  const session = await world.session();
  await expect(session.prompt('Go')).rejects.toThrow(/hit your limit/);
  await until(() => session.text().includes('continue automatically'));
  if (from === 'an editor') session.cancel();
  else await world.tandem(['cancel']);
  await until(() => session.text().includes('Automatic continue cancelled'));
  expect(await session.prompt('Again')).toMatchObject({ stopReason: 'end_turn' });
});

test("a dialog in a prompt's way is read whole, although a terminal of five rows is attached", async () => {
  const world = await scene(pong, { trusted: false });
  const session = await world.session({
    onCard: (card) => card.options.some(({ name }) => name.startsWith('Yes')) && card.choose(/^Yes/),
  });
  await world.terminal(['attach', session.id], { cols: 80, rows: 5 }).shows(/\w/);
  await session.prompt('Go');
  expect(session.text()).toContain('pong');
});
