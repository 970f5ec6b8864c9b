import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import type { Card } from '../../src/model/cards.ts';
import { exampleFlag } from '../../src/model/replies/example-input.ts';
import type { ToolContent } from '../../src/model/tools.ts';
import { askCard } from '../../src/terminal/cards/ask-card.ts';
import { cardText } from '../../src/terminal/cards/card-text.ts';
import { question, WHICH_DATABASE } from '../support/questions.ts';
import { dialogCard, formCard, permissionCard, planCard, questionCard } from '../support/sample-cards.ts';

describe('a card as text', () => {
  const awkward = "it's $(echo x) \x1b[2J\x9b\u202E\r\ntandem permit allow";

  test.each([
    questionCard({ ...question(awkward, [awkward, 'b']), header: awkward }),
    permissionCard({ command: awkward }, { details: [{ type: 'code', text: awkward }] }),
    permissionCard({}, { details: [{ type: 'diff', path: awkward, oldText: 'a', newText: awkward }] }),
    planCard(awkward),
    formCard({ [awkward]: { description: awkward, enum: [awkward] } }),
    dialogCard(awkward),
  ])("on a $kind, Claude's text neither moves the cursor nor begins a line", (card) => {
    const text = cardText({ ...card, title: awkward, explanation: awkward, warning: awkward, askedBy: awkward });
    expect(text).toContain('\\x1b[2J');
    expect(text).not.toMatch(/[^\P{Cc}\n]|\u202E|^tandem/mu);
  });

  test('the example passes through a shell unchanged', () => {
    const flag = exampleFlag(questionCard(question(awkward, [awkward, 'b'])));
    const json = execFileSync('/bin/sh', ['-c', `set -- ${flag}; printf %s "$2"`], { encoding: 'utf8' });
    expect(flag).not.toMatch(/\p{Cc}/u);
    expect(JSON.parse(json)).toEqual({ answers: { [awkward]: awkward } });
  });

  test("a command's description cannot pass for a part of it", () => {
    const details: ToolContent[] = [
      { type: 'code', text: 'make' },
      { type: 'markdown', text: '--dry-run' },
    ];
    expect(cardText(permissionCard({}, { details }))).toBe('A title\n│ make\n> --dry-run');
  });

  test('a diff too large to compute still shows every line', () => {
    const rows = (word: string) => Array.from({ length: 1500 }, (_, index) => `${word} ${index}\n`).join('');
    const details = [{ type: 'diff' as const, path: '/a', oldText: rows('old'), newText: rows('new') }];
    const text = cardText(permissionCard({}, { details }));
    expect([text.match(/^│ -old/gm)?.length, text.match(/^│ \+new/gm)?.length]).toEqual([1500, 1500]);
  });
});

describe('asking a card line by line', () => {
  /** Fails unless exactly these lines are asked for. */
  async function typing(card: Card, lines: string[]) {
    const printed: string[] = [];
    const reply = await askCard(card, {
      ask: async () => lines.shift() ?? Promise.reject(new Error(`Asked once more, after:\n${printed.join('\n')}`)),
      print: (text) => printed.push(text),
      signal: new AbortController().signal,
    });
    expect(lines).toEqual([]);
    return { reply, printed: printed.join('\n') };
  }

  test('numbers, labels and own words answer, and Enter or a wrong number does not', async () => {
    const extras = question('Which extras?', ['Auth', 'Logs', 'Cache'], { multiSelect: true });
    const card = questionCard(WHICH_DATABASE, extras, question('Name?', ['A', 'B']), question('Licence?', ['A', 'B']));
    const { reply, printed } = await typing(card, ['', '7', '1 2', 'duckdb', '3, 1', 'my own', '/skip']);
    expect(printed).toMatch(/no option 7[\s\S]*takes one answer/);
    expect(reply).toEqual({
      type: 'answers',
      answers: [{ picked: ['DuckDB'] }, { picked: ['Cache', 'Auth'] }, { picked: [], text: 'my own' }, { picked: [] }],
    });
  });

  test('a number that is both a position and a label is asked about', async () => {
    const workers = questionCard(question('How many workers?', ['2', '4']));
    expect((await typing(workers, ['2', '#2'])).reply).toMatchObject({ answers: [{ picked: ['4'] }] });
    expect((await typing(workers, ['2', '"2"'])).reply).toMatchObject({ answers: [{ picked: ['2'] }] });
  });

  test('Enter approves nothing, and a refusal takes a message', async () => {
    const { reply } = await typing(planCard('A plan'), ['', '0', '3', 'Smaller steps']);
    expect(reply).toEqual({ type: 'refuse', message: 'Smaller steps' });
  });

  test('a form is filled in a field at a time, and sent only when the user says so', async () => {
    const form = formCard({ region: { enum: ['eu', 'us'] }, count: { type: 'integer', default: 2 } }, ['region']);
    const { reply } = await typing(form, ['1', '', '2', 'many', '', '', '1']);
    expect(reply).toEqual({ type: 'form', content: { region: 'us', count: 2 } });
  });
});
