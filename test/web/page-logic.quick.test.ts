import { expect, test } from 'vitest';
import { fitsSearch, shortestName } from '../../src/model/session-name.ts';
import { Stillness } from '../../src/web/page/cards/tap-guard.tsx';
import { complete, mentionAt, suggestCommands, suggestFile } from '../../src/web/page/composer/mentions.ts';
import { hunksOf, numberedLines } from '../../src/web/page/content/hunks.ts';
import { asOnTerminal } from '../../src/web/page/content/terminal-output.ts';
import { Timeline } from '../../src/web/page/remote/timeline.ts';
import { permissionCard } from '../support/sample-cards.ts';

test.each([
  ['10%\r50%\r100%\ndone', '100%\ndone'],
  ['a long line\rshort', 'shortg line'],
  ['a long line\r\x1b[Kshort', 'short'],
  ['a long line\x1b[2K\x1b[1Gshort', 'short'],
  ['one\r\ntwo\r\n', 'one\ntwo\n'],
  ['waiting\r', 'waiting'],
  ['spin |\b/\b-', 'spin -'],
  ['a 1\nb 1\n\x1b[2Aa 2\nb 2\n', 'a 2\nb 2\n'],
  ['\x1b[?25l\x1b[1;31mred\x1b[0m \x1b]8;;https://example.test\x07link\x1b]8;;\x07', 'red link'],
])('output %j shows as a terminal would show it', (output, shown) => {
  expect(asOnTerminal(output)).toBe(shown);
});

test('folders of one name show as much of their paths as tells them apart', () => {
  const folders = ['/work/shop/api', '/work/blog/api', '/home/shop/api', '/work/notes', '/api', '/'];
  const names = ['work/shop/api', 'blog/api', 'home/shop/api', 'notes', '/api', '/'];
  expect(folders.map((folder) => shortestName(folder, folders))).toEqual(names);
});

test("a diff's lines have their numbers in the file, or none where those are unknown", () => {
  const edit = { type: 'diff', path: 'a', oldText: 'a\nb\nc\n', newText: 'a\nx\ny\nc\n' } as const;
  const numbers = (hunks: ReturnType<typeof hunksOf>) => hunks.flatMap(numberedLines).map(({ number }) => number);
  expect(numbers(hunksOf({ ...edit, start: { old: 10, new: 20 } }))).toEqual([20, 11, 21, 22, 23]);
  expect(numbers(hunksOf({ ...edit, oldText: null }))).toEqual([1, 2, 3, 4]);
  expect(numbers(hunksOf(edit))).toEqual(Array(5).fill(undefined));
});

test.each([
  ['/co|', '/co'],
  ['see @sr|c and', '@sr'],
  ['see @src/a|', '@src/a'],
  ['see /co|', undefined],
  ['me@example|', undefined],
  ['@done |', undefined],
])('in %j the mention at the caret is %j', (marked, expected) => {
  const mention = mentionAt(marked.replace('|', ''), marked.indexOf('|'));
  expect(mention && mention.sign + mention.search).toBe(expected);
});

test('a completion replaces the whole word, quotes a file that needs it, and ranks an exact command first', () => {
  const mention = { sign: '@', search: 'my', start: 4, end: 9 } as const;
  expect(complete('see @myfi now', mention, suggestFile('my file.txt'))).toEqual({
    text: 'see @"my file.txt" now',
    caret: 19,
  });
  const commands = ['security-review', 'review-pr', 'review', 'clear'].map((name) => ({
    name,
    description: '',
    argumentHint: '',
  }));
  expect(suggestCommands(commands, 'review').map(({ text }) => text)).toEqual([
    '/review',
    '/review-pr',
    '/security-review',
  ]);
});

test('a search wants every word, in any case and with or without accents', () => {
  const session = {
    id: '',
    title: 'Café menu',
    cwd: '/work/shop',
    project: '/work/shop',
    branch: 'prices',
    state: 'ended',
  } as const;
  expect(['CAFE prices', ' shop ', 'cafe blog'].map((search) => fitsSearch(session, search))).toEqual([
    true,
    true,
    false,
  ]);
});

test('late text goes on its card, whose warning stays until the text is whole', () => {
  const timeline = new Timeline();
  const card = { ...permissionCard(), warning: 'Claude may still be writing.' };
  timeline.add({ type: 'card', card });
  timeline.add({ type: 'card-text', cardId: card.id, explanation: 'Half', isWhole: false });
  expect(timeline.cards).toMatchObject([{ explanation: 'Half', warning: card.warning }]);
  timeline.add({ type: 'card-text', cardId: card.id, explanation: 'Half and half', isWhole: true });
  expect(timeline.cards).toMatchObject([{ explanation: 'Half and half', warning: undefined }]);
});

test.each([
  ['nothing has changed', { top: 100, scrollTop: 0, layout: 'a' }, 'still'],
  ['the reader has scrolled', { top: 40, scrollTop: 60, layout: 'a' }, 'still'],
  ['text has come below it', { top: 100, scrollTop: 0, layout: 'b' }, 'still'],
  ['the page has scrolled', { top: 40, scrollTop: 60, layout: 'b' }, 'moving'],
  ['a card above it has gone', { top: 40, scrollTop: 0, layout: 'a' }, 'moving'],
  ['it has left the screen', undefined, 'out-of-view'],
])('once %s, a card that was at rest (%j) is %s', (_, place, standing) => {
  const stillness = new Stillness();
  const first = { top: 100, scrollTop: 0, layout: 'a' };
  expect([stillness.look(first, 0), stillness.look(first, 1000)]).toEqual(['moving', 'still']);
  expect(stillness.look(place, 1016)).toBe(standing);
  expect(stillness.look(place ?? first, 1032)).toBe(place ? standing : 'moving');
});
