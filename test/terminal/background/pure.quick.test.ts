import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { SessionEvent } from '../../../src/model/events.ts';
import { isSameName, readName } from '../../../src/model/session-name.ts';
import { Tail } from '../../../src/terminal/background/log.ts';
import { formatCandidates, readLine } from '../../../src/terminal/completion/shell-words.ts';
import { table } from '../../../src/terminal/tty/table.ts';

test('a name is the same however it is typed, and one that could not be typed again is refused', () => {
  expect(readName(' fix\u00a0 the\tcafe\u0301\r\n')).toBe('fix the café');
  expect([isSameName('Café', ' CAFE\u0301'), isSameName('cafe', 'café'), isSameName(undefined, '')]).toEqual([
    true,
    false,
    false,
  ]);
  for (const name of ['\u200b', 'a\x1b[2J', 'a\u202eb', 'a\x9b', '3f2a0000-0000-4000-8000-000000000001'])
    expect(() => readName(name), name).toThrow('The name');
});

test('bash reads back any completed name as it is, from wherever it was begun', () => {
  const name = fc.string({ unit: fc.constantFrom(...`ab é'"\\$\`!*?(){}[]<>|&;#~=:@`), minLength: 1 });
  const cases = fc.sample(fc.tuple(name, fc.constantFrom('', "'", '"')), 300);
  const words = cases.map(
    ([value, quote]) => formatCandidates('bash', [{ value }], readLine(`tandem log ${quote}`), quote)[0],
  );
  const printed = execFileSync('bash', ['-c', `printf '%s\\n' ${words.join(' ')}`], { encoding: 'utf8' });
  expect(printed.split('\n').slice(0, -1)).toEqual(cases.map(([value]) => value));
  expect(readLine(`A=1 tandem ${words.join(' ')} `).before).toEqual(cases.map(([value]) => value));
});

test.each(['bash', 'zsh', 'fish'] as const)('no escape sequence or line break of a name reaches %s', (shell) => {
  const candidates = [{ value: 'a\x1b[2J' }, { value: 'a\nb' }, { value: 'ok', description: 'x\x1b[2J\ny' }];
  expect(formatCandidates(shell, candidates, readLine('tandem log '))).toEqual([
    expect.stringMatching(/^ok(.x\\x1b\[2J y)?$/),
  ]);
});

test('a tail counts a streamed message once', () => {
  const piece = (text: string, messageId: string): SessionEvent => ({ type: 'text', text, messageId });
  const tailOf = (length: number) => {
    const tail = new Tail(length);
    for (const event of [piece('old', '1'), piece('a', '2'), piece('b', '2'), piece('c', '3')]) tail.add(event);
    return tail.entries;
  };
  expect([tailOf(2), tailOf(0)]).toEqual([[piece('ab', '2'), piece('c', '3')], []]);
});

test('a table aligns wide characters, and cuts its widest columns to fit', async () => {
  const columns = [{ heading: 'NAME', cut: 'end' }, { heading: 'FOLDER', cut: 'start' }, { heading: 'AGE' }] as const;
  const rows = [
    ['日本語の長い名前', '/a/long/way/down', '1s'],
    ['👍 ok', '/', '2m'],
  ];
  expect(await table([...columns], rows, 27)).toEqual([
    'NAME        FOLDER      AGE',
    '日本語の…   …/way/down  1s',
    '👍 ok       /           2m',
  ]);
});
