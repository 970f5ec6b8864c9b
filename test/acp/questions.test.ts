import { describe, expect, test } from 'vitest';
import { shownText } from '../support/clients.ts';
import { ask, type Card, question, replies, scene, text, until, WHICH_DATABASE } from '../support/index.ts';

const EXTRAS = question('Which extras?', ['Auth', 'Logs', 'Cache'], { multiSelect: true });
const RUNTIME = question('Which runtime?', ['Node', 'Bun']);
const LICENCE = question('Which licence?', ['MIT', 'GPL']);

const IN_TEXT = /plain text/i;
const REFUSED = /declined/i;

/** A scene whose model asks these questions at every prompt. */
function asking(...questions: Parameters<typeof ask>) {
  return scene(({ results }) => (results.length > 0 ? [text('Noted.')] : [text('Some context.'), ask(...questions)]));
}

describe('a client with forms', () => {
  test('gets one form for four questions: picks, multi-select, free text and a note', async () => {
    const world = await asking(WHICH_DATABASE, EXTRAS, RUNTIME, LICENCE);
    const session = await world.session({ profile: 'zed' });
    const turn = session.prompt('Set it up');

    const form = await session.nextCard();
    expect(form.kind).toBe('form');
    expect(session.text({ before: form })).toContain('Some context.');
    expect(session.toolCalls({ before: form }).map(({ toolCallId }) => toolCallId)).toEqual([form.id]);
    expect(form.fields.question_0).toMatchObject({
      description: 'Which database?',
      oneOf: [{ const: 'Postgres', description: 'About Postgres' }, { const: 'SQLite' }, { const: 'DuckDB' }],
    });
    expect(form.fields.question_1).toMatchObject({ type: 'array', items: { anyOf: { length: 3 } } });
    form.submit({
      question_0: 'SQLite',
      question_0_custom: 'in WAL mode',
      question_1: ['Cache', 'Auth'],
      question_2_custom: 'Deno, "latest"',
    });

    expect(await turn).toEqual({ stopReason: 'end_turn' });
    const heard = world.lastResult()?.text;
    expect(heard).toMatch(/"Which database\?"="SQLite".*in WAL mode/);
    expect(heard).toContain('"Which extras?"="Auth, Cache"');
    expect(heard).toMatch(/"Which runtime\?"="Deno, .?"latest/);
    expect(heard).not.toMatch(/MIT|GPL/);
    expect(session.cards()).toHaveLength(1);
    expect(session.toolCalls()).toMatchObject([
      { status: 'completed', title: expect.stringMatching(/^Which database.* → SQLite \(note: in WAL mode\); Auth/) },
    ]);
  });

  test('refuses only by declining: a dismissed or empty form has Claude ask in text', async () => {
    const world = await asking(WHICH_DATABASE);
    const session = await world.session({ profile: 'zed' });
    const heardAfter = async (respond: (form: Card) => void) => {
      const turn = session.prompt('Set it up');
      respond(await session.nextCard());
      expect(await turn).toEqual({ stopReason: 'end_turn' });
      expect(world.lastResult()?.text).not.toContain('"Which database?"=');
      return world.lastResult()?.text;
    };

    expect(await heardAfter((form) => form.decline())).toMatch(REFUSED);
    for (const respond of [(form: Card) => form.cancel(), (form: Card) => form.submit({})]) {
      const heard = await heardAfter(respond);
      expect(heard).toMatch(IN_TEXT);
      expect(heard).not.toMatch(REFUSED);
    }
  });

  test('gets buttons when it fails on the form, and plain text when it fails on those', async () => {
    const world = await asking(WHICH_DATABASE);
    const session = await world.session({ profile: 'zed' });
    const failures: Record<string, (card: Card) => void> = {
      'an error': (card) => card.fail(),
      'no result': (card) => card.respond({ result: null }),
      nonsense: (card) =>
        card.kind === 'form'
          ? card.submit({ question_0: ['SQLite', 'DuckDB'] })
          : card.respond({ result: { outcome: { outcome: 'selected', optionId: 'allow' } } }),
    };

    const answered = session.prompt('Set it up');
    (await session.nextCard()).fail(-32601, 'Method not found');
    (await session.nextCard()).choose('DuckDB');
    await answered;
    expect(world.lastResult()?.text).toContain('"Which database?"="DuckDB"');

    for (const [name, fail] of Object.entries(failures)) {
      const turn = session.prompt(`Again, with ${name}`);
      for (const kind of ['form', 'permission']) {
        const card = await session.nextCard();
        expect(card.kind).toBe(kind);
        fail(card);
      }
      await turn;
      expect(world.lastResult()?.text, name).toMatch(IN_TEXT);
      expect(world.lastResult()?.text, name).not.toMatch(REFUSED);
    }
    expect(session.toolCalls().filter(({ status }) => status !== 'completed' && status !== 'failed')).toEqual([]);
  });
});

describe('a client with buttons', () => {
  test('gets a question at a time, with descriptions, multi-select and a way to skip', async () => {
    const call = ask(WHICH_DATABASE, EXTRAS, RUNTIME, LICENCE);
    const world = await scene(replies([text('Some context.'), call]));
    const session = await world.session({ profile: '0.4.5' });
    const turn = session.prompt('Set it up');

    const first = await session.nextCard();
    expect(first.id).toBe(`${call.id}-questions`);
    expect(session.text({ before: first })).toContain('Some context.');
    expect(first.title).toBe('Which database? (1 of 4)');
    expect(shownText(first.toolCall)).toMatch(/^- .*Postgres.*About Postgres.*About DuckDB/s);
    expect(first.toolCall?.kind).toBeUndefined();
    first.choose('SQLite');
    for (const press of ['☐ Cache', '☐ Logs', '☐ Auth', '☑ Logs', 'Done (2 selected)', 'Skip this question', 'GPL'])
      (await session.nextCard()).choose(press);
    await turn;

    const ids = session.cards().map(({ id }) => id?.slice(call.id.length));
    expect(ids.filter((id) => !id?.includes('pick'))).toEqual(['', '-2', '-3', '-4'].map((n) => `-questions${n}`));
    expect(new Set(ids).size).toBe(ids.length);
    const heard = world.lastResult()?.text;
    expect(heard).toMatch(/"Which database\?"="SQLite".*"Which extras\?"="Auth, Cache".*"Which licence\?"="GPL"/s);
    expect(heard).not.toMatch(/Node|Bun/);
    expect(new Set(session.toolCalls().map(({ status }) => status))).toEqual(new Set(['completed']));
    expect(session.toolCalls().map(({ title }) => title)).toEqual([
      'Which database? (1 of 4) → SQLite',
      ...['Ticked Cache', 'Ticked Logs', 'Ticked Auth', 'Unticked Logs', 'Which extras? → Auth, Cache'],
      'Which runtime? (3 of 4) → Skip this question',
      'Which licence? (4 of 4) → GPL',
    ]);
  });

  test('answers nothing by approving everything, and keeps the answers that it had given', async () => {
    const world = await asking(WHICH_DATABASE, RUNTIME);
    const session = await world.session();
    const approve = (card: Card, place: number) => {
      expect(card.options.map(({ kind }) => kind)).not.toContain('allow_always');
      card.choose(card.options.filter(({ kind }) => kind === 'allow_once').at(place)?.optionId ?? 'none');
    };

    for (const place of [0, -1]) {
      const turn = session.prompt('Set it up');
      approve(await session.nextCard(), place);
      await turn;
      expect(world.lastResult()?.text).toMatch(IN_TEXT);
      expect(world.lastResult()?.text).not.toMatch(/\?" ?= ?"/);
    }

    for (const second of [(card: Card) => approve(card, 0), (card: Card) => card.fail()]) {
      const turn = session.prompt('Set it up');
      (await session.nextCard()).choose('DuckDB');
      second(await session.nextCard());
      await turn;
      expect(world.lastResult()?.text).toMatch(IN_TEXT);
      expect(world.lastResult()?.text).toMatch(/"Which database\?" ?= ?"DuckDB"/);
      expect(world.lastResult()?.text).not.toMatch(/"Which runtime\?" ?= ?"/);
    }

    const refused = session.prompt('Set it up');
    (await session.nextCard()).choose('reject_once');
    await refused;
    expect(world.lastResult()?.text).toMatch(REFUSED);
  });
});

test('the first of two editors to answer wins, and a late answer is told so', async () => {
  const world = await asking(WHICH_DATABASE);
  const desk = await world.session({ profile: 'zed' });
  const turn = desk.prompt('Set it up');
  const form = await desk.nextCard();
  const laptop = await (await world.editor({ profile: '0.4.5' })).loadSession(desk.id);
  const buttons = await laptop.nextCard();
  expect(laptop.text({ before: buttons })).toContain('Some context.');

  form.submit({ question_0: 'SQLite' });
  await turn;
  await until(() => buttons.withdrawn);
  buttons.choose('Postgres');

  await until(
    () => /already answered.*SQLite/s.test(laptop.text()),
    () => laptop.text(),
  );
  expect(world.model.requests.flatMap(({ results }) => results)).toMatchObject([
    { text: expect.stringContaining('"Which database?"="SQLite"') },
  ]);
});

test('Claude is told which questions were skipped', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE, question('Which cache?', ['Redis', 'None']))]));
  const session = await world.session({ profile: 'zed', onCard: (card) => card.submit({ question_0: 'SQLite' }) });
  await session.prompt('Set it up');
  const told = JSON.stringify(world.model.requests.at(-1)?.blocks).replaceAll('\\"', '"');
  expect(told).toContain('"Which database?"="SQLite"');
  expect(told).toContain('skipped these questions. Do not assume an answer:\\n- "Which cache?"');
});
