import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { answeredInput } from '../../src/claude/tools/questions.ts';
import { decodeText } from '../../src/lib/decode.ts';
import { hasCode } from '../../src/lib/errors.ts';
import type { Card } from '../../src/model/cards.ts';
import type { Question } from '../../src/model/questions.ts';
import { checkReply } from '../../src/model/replies/check-reply.ts';
import { exampleInput } from '../../src/model/replies/example-input.ts';
import { fold } from '../../src/model/replies/matching.ts';
import { readReply } from '../../src/model/replies/read-reply.ts';
import { parseJson } from '../../src/terminal/permit/json-input.ts';
import { runs } from '../support/property-runs.ts';
import { question, WHICH_DATABASE } from '../support/questions.ts';
import { dialogCard, formCard, permissionCard, planCard, questionCard } from '../support/sample-cards.ts';

const EXTRAS = question('Which extras?', ['Auth', 'Logs, with rotation', 'Café'], { multiSelect: true });
const BOTH = [WHICH_DATABASE, EXTRAS];
const FUZZ = { seed: 20261225, numRuns: runs(400) };

/** The fields that Claude would get for this input. */
function received(questions: Question[], input: unknown) {
  const { reply } = readReply(questionCard(...questions), { input });
  if (reply.type !== 'answers') throw new Error(`Not answers: ${JSON.stringify(reply)}`);
  return answeredInput({}, questions, reply.answers);
}

describe('answers to questions', () => {
  const clean = { 'Which database?': 'SQLite', 'Which extras?': 'Logs, with rotation, Café' };
  const picks = ['Logs, with rotation', 'Café'];

  test.each<[string, unknown]>([
    ['clean input', { answers: clean }],
    ['no wrapper', clean],
    ['headers', { database: 'SQLite', extras: picks }],
    ['numbers', { 2: picks, 1: 'SQLite' }],
    ['a list in order', { answers: ['SQLite', picks] }],
    ['other letter case', { ANSWERS: { 'WHICH DATABASE?': 'sqlite', EXTRAS: 'LOGS, WITH ROTATION,CAFÉ' } }],
    ['stray spaces', { ' Which  database ? ': '\tSQLite\u00A0', extras: ' Logs ,with rotation ,  Café, ' }],
    ['a full stop', { database: 'SQLite.', extras: 'Logs, with rotation, Café.' }],
    ['no question mark', { 'Which database': 'SQLite', 'Which extras': picks }],
    ['decomposed and full-width letters', { database: 'ＳＱＬｉｔｅ', extras: [picks[0], 'Cafe\u0301'] }],
    ['one label in a list, and one twice', { database: ['SQLite'], extras: [...picks, 'café'] }],
    ['the questions echoed', { questions: BOTH, answers: clean, metadata: { source: 'app' } }],
  ])('%s', (_, input) => {
    expect(received(BOTH, input)).toEqual({ answers: clean });
    expect(readReply(questionCard(...BOTH), { input }).remarks).toEqual([]);
  });

  test.each([
    ['a near miss', 'SQLit'],
    ['a number, which is no position', '2'],
    ['two labels for a single choice', 'Postgres, SQLite'],
    ['a label in a sentence', 'not SQLite'],
  ])('%s is free text, and the reader says so', (_, words) => {
    expect(readReply(questionCard(WHICH_DATABASE), { input: { database: words } })).toEqual({
      reply: { type: 'answers', answers: [{ picked: [], text: words }] },
      remarks: [expect.stringContaining('free text')],
    });
  });

  test('words beside labels reach Claude with them', () => {
    expect(received([EXTRAS], { extras: 'all but this, auth' }).answers).toEqual({
      'Which extras?': 'all but this, Auth',
    });
  });

  test('an exact spelling picks between labels that differ only in case, and a loose one does not', () => {
    const casing = question('Which name?', ['id', 'ID']);
    expect(received([casing], { name: 'ID' }).answers).toEqual({ 'Which name?': 'ID' });
    expect(() => received([casing], { name: 'Id' })).toThrow('could be any of "id", "ID"');
  });

  test('a label is found without its "(Recommended)", and by a JSON number', () => {
    const python = question('Which Python?', ['3.10', '3.12 (Recommended)']);
    expect(received([python], { 1: 3.1 }).answers).toEqual({ 'Which Python?': '3.10' });
    expect(received([python], { 1: '3.12' }).answers).toEqual({ 'Which Python?': '3.12 (Recommended)' });
  });

  test('a note stays a note', () => {
    const annotations = { 'Which database?': { notes: 'with WAL' } };
    expect(received([WHICH_DATABASE], { answers: { 1: 'sqlite' }, annotations })).toEqual({
      answers: { 'Which database?': 'SQLite' },
      annotations,
    });
  });

  test('a header may be the word "Answers"', () => {
    expect(received([question('Short Answers?', ['Yes', 'No'])], { answers: 'no' }).answers).toEqual({
      'Short Answers?': 'No',
    });
  });

  test.each<[unknown, string]>([
    [{ colour: 'red' }, 'no question "colour"'],
    [{ 0: 'SQLite', 1: 'Auth' }, 'no question "0"'],
    [{ database: 'SQLite' }, 'no answer to "Which extras?"'],
    [{ database: ' ', extras: 'Auth' }, 'no answer to "Which database?"'],
    [{ database: 'SQLite', extras: [] }, 'no answer to "Which extras?"'],
    [{ database: 'SQLite', 1: 'Postgres', extras: 'Auth' }, 'answered twice'],
    [{ database: ['SQLite', 'Postgres'], extras: 'Auth' }, 'takes one answer'],
    [{ database: { label: 'SQLite' }, extras: 'Auth' }, 'must be text'],
    [{ answers: { database: 'SQLite' }, extras: 'Auth' }, 'must be inside "answers"'],
    [{ questions: [{ question: 'Which cache?' }], answers: ['SQLite', 'Auth'] }, 'written for another card'],
    [['SQLite'], 'has 2 questions'],
    ['SQLite', 'must be a JSON object'],
    [null, 'must be a JSON object'],
  ])('%j is refused', (input, cause) => {
    expect(() => received(BOTH, input)).toThrow(cause);
  });

  test('a header that two questions share is ambiguous', () => {
    const twins = [WHICH_DATABASE, question('And the test database?', ['Same', 'Memory'])];
    expect(() => received(twins, { database: 'SQLite', 2: 'Same' })).toThrow('"database" is ambiguous');
  });
});

describe('other cards', () => {
  const bash = permissionCard({ command: 'ls', description: 'List' });

  test('a bare approval is the most cautious one, and answers no question, form or dialog', () => {
    for (const card of [bash, planCard('Plan')])
      expect(readReply(card, {}).reply).toEqual({ type: 'option', optionId: 'yes' });
    for (const card of [questionCard(WHICH_DATABASE), formCard({ name: {} }), dialogCard('Trust?')])
      expect(() => readReply(card, {})).toThrow('needs an answer');
  });

  test('an option is named by its id or its label', () => {
    for (const option of ['always', 'yes, ALWAYS'])
      expect(readReply(bash, { option }).reply).toEqual({ type: 'option', optionId: 'always' });
    expect(() => readReply(bash, { option: 'al' })).toThrow('It has "yes", "always", "no"');
  });

  test('an edit keeps its values to the letter, and tells of the fields that it drops', () => {
    expect(readReply(bash, { input: { Command: ' echo  Cafe\u0301\r\n' } })).toEqual({
      reply: { type: 'option', optionId: 'yes', input: { command: ' echo  Cafe\u0301\r\n' } },
      remarks: [expect.stringContaining('no "description"')],
    });
  });

  test.each<[Card, unknown, string]>([
    [bash, {}, 'no input for this Bash call'],
    [bash, { answers: { 1: 'yes' } }, 'no input for this Bash call'],
    [bash, 'ls', 'must be a JSON object'],
    [bash, { command: ['ls', '-l'] }, '"command" must be a string'],
    [bash, { comand: 'pwd', description: 'List' }, '"comand" in place of "command"'],
    [planCard('Plan'), { plan: 'Another' }, 'takes an option, not input'],
    [dialogCard('Trust?'), {}, 'Give {"option"'],
    [dialogCard('Trust?'), { option: 1 }, 'Give {"option"'],
    [dialogCard('Trust?'), { option: 'option-1', also: 'option-2' }, 'Give {"option"'],
    [dialogCard('Trust?'), { answers: { a: 'option-1', b: 'option-2' } }, 'Give {"option"'],
    [dialogCard('Trust?'), { option: 'Maybe' }, 'names no option'],
  ])('input that does not fit approves nothing (%#)', (card, input, cause) => {
    expect(() => readReply(card, { input })).toThrow(cause);
  });

  test("input can name a dialog's option, by its id or its label", () => {
    const card = dialogCard('Trust?');
    const [{ id, label } = { id: '', label: '' }] = card.options;
    for (const input of [{ option: id }, { Option: label.toUpperCase() }, label, { answers: { 'Trust?': label } }])
      expect(readReply(card, { input }).reply).toEqual({ type: 'option', optionId: id });
  });

  const form = formCard(
    {
      region: { title: 'Where', oneOf: [{ const: 'eu', title: 'Europe' }, { const: 'us' }] },
      replicas: { type: 'integer', minimum: 1, maximum: 5, default: 2 },
      public: { type: 'boolean' },
      tags: { type: 'array', items: { enum: ['a, b', 'c'] } },
      mail: { format: 'email' },
    },
    ['region'],
  );

  test('a form gets the types of its schema, and its defaults', () => {
    expect(readReply(form, { input: { content: { WHERE: 'europe', public: 'No', tags: 'C, a,b' } } }).reply).toEqual({
      type: 'form',
      content: { region: 'eu', replicas: 2, public: false, tags: ['c', 'a, b'] },
    });
  });

  test.each<[object, string]>([
    [{}, '"region" is required'],
    [{ region: 'asia' }, 'one of "eu", "us"'],
    [{ region: 'eu', replicas: '1,5' }, 'a whole number of at least 1 and at most 5'],
    [{ region: 'eu', replicas: 6 }, 'at most 5'],
    [{ region: 'eu', mail: 'nobody' }, 'an email address'],
    [{ region: 'eu', zone: 1 }, '"zone" names no field'],
  ])('a form refuses %j', (input, cause) => {
    expect(() => readReply(form, { input })).toThrow(cause);
  });

  test.each<[Record<string, unknown>, string]>([
    [{}, '"region" is required'],
    [{ region: 'asia' }, 'one of "eu", "us"'],
    [{ region: 'eu', replicas: 6 }, 'at most 5'],
  ])("a form refuses %j also as a viewer's finished reply", (content, cause) => {
    expect(() => checkReply(form, { type: 'form', content })).toThrow(cause);
  });

  test("a default does not stand in for a required field that a viewer's reply left out", () => {
    const card = formCard({ wipe: { type: 'boolean', default: true } }, ['wipe']);
    expect(() => checkReply(card, { type: 'form', content: {} })).toThrow('"wipe" is required');
  });

  test('the example for a card is input that the card takes', () => {
    const cards = [form, bash, questionCard(...BOTH)];
    const types = cards.map((card) => readReply(card, { input: exampleInput(card) }).reply.type);
    expect(types).toEqual(['form', 'option', 'answers']);
  });
});

describe('JSON as it is saved', () => {
  const json = '{\r\n  "extras": "Café"\r\n}\r\n';
  const utf16 = (text: string) => Buffer.from(text, 'utf16le');

  test.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${json}`)],
    ['UTF-16LE', utf16(`\uFEFF${json}`)],
    ['UTF-16BE', utf16(`\uFEFF${json}`).swap16()],
  ])('%s', (_, bytes) => {
    expect(parseJson(decodeText(bytes))).toEqual({ extras: 'Café' });
  });

  test('one key twice is refused, but not in two objects or inside a string', () => {
    expect(() => parseJson('{"answers":{"a":"x","b":{},"\\u0061":"y"}}')).toThrow('twice');
    expect(parseJson('{"a":{"a":"\\"a\\": {"},"b":[{"a":1},{"a":2}]}')).toHaveProperty('a.a', '"a": {');
  });
});

describe('fuzzed', () => {
  const word = fc.constantFrom(
    'Go',
    'go',
    'Rust',
    'é',
    'Straße',
    '日本',
    'C++',
    '1',
    '2',
    '__proto__',
    'Answers',
    '🙂',
  );
  const phrase = fc
    .tuple(fc.array(word, { minLength: 1, maxLength: 3 }), fc.constantFrom(' ', ', '))
    .map(([words, gap]) => words.join(gap));
  const anyQuestion = fc.record({
    question: phrase.map((words) => `Which ${words}?`),
    header: word,
    multiSelect: fc.boolean(),
    options: fc
      .uniqueArray(phrase, { minLength: 2, maxLength: 4, selector: fold })
      .map((labels) => labels.map((label) => ({ label, description: '' }))),
  });
  const questions = fc.uniqueArray(anyQuestion, { minLength: 1, maxLength: 4, selector: (one) => fold(one.question) });
  const retyping = fc.constantFrom<(text: string) => string>(
    (text) => text,
    (text) => text.toUpperCase(),
    (text) => text.toLowerCase(),
    (text) => text.normalize('NFD'),
    (text) => ` ${text.replaceAll(' ', '\u00A0 ')}\t`,
    (text) => text.replaceAll(', ', ','),
  );

  test('however an answer is retyped, Claude gets the labels that were meant', () => {
    fc.assert(
      fc.property(questions, fc.gen(), (asked, draw) => {
        const meant = asked.map(({ options, multiSelect }) => {
          const labels = options.map(({ label }) => label);
          return draw(fc.shuffledSubarray<string>, labels, {
            minLength: 1,
            maxLength: multiSelect ? labels.length : 1,
          });
        });
        const retype = (text: string) => draw(() => retyping)(text);
        const typed = Object.fromEntries(
          asked.map((one, index) => {
            const labels = meant[index]?.map(retype) ?? [];
            return [retype(one.question), draw(fc.boolean) ? labels : labels.join(', ')];
          }),
        );
        const input = draw(fc.boolean) ? typed : { questions: asked, answers: typed };
        const got = Object.values(received(asked, input).answers as Record<string, string>);
        // A comma list can spell other labels than were meant, but then it reads the same to Claude.
        expect(got.map(fold)).toEqual(meant.map((labels) => fold(labels.join(', '))));
        expect(readReply(questionCard(...asked), { input }).remarks).toEqual([]);
      }),
      FUZZ,
    );
  });

  test('any JSON is either refused in words, or answers every question with nothing that it did not say', () => {
    const value = fc.oneof(phrase, fc.array(phrase, { maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }));
    const keyed = fc.dictionary(fc.oneof(word, fc.constantFrom('1', '2')), value, { maxKeys: 2 });
    const input = fc.oneof(keyed, fc.record({ answers: value }), fc.array(value, { maxLength: 3 }), fc.jsonValue());
    let taken = 0;
    fc.assert(
      fc.property(questions, input, (asked, given) => {
        try {
          const { reply } = readReply(questionCard(...asked), { input: given });
          const answers = reply.type === 'answers' ? reply.answers : [];
          expect(answers).toHaveLength(asked.length);
          for (const [index, { picked, text }] of answers.entries()) {
            expect(picked.length > 0 || text?.trim()).toBeTruthy();
            expect(asked[index]?.options.map(({ label }) => label)).toEqual(expect.arrayContaining(picked));
            for (const label of picked) expect(fold(JSON.stringify(given))).toContain(fold(label));
          }
          taken++;
        } catch (error) {
          if (!hasCode(error, 'invalid-input')) throw error;
        }
      }),
      { ...FUZZ, numRuns: runs(3000) },
    );
    expect(taken).toBeGreaterThan(runs(100));
  });
});
