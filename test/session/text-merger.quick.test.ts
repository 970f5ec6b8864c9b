import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextMerger } from '../../src/session/conversation/text-merger.ts';
import { runs } from '../support/property-runs.ts';

type Happening = (merger: TextMerger, shown: string[]) => void;

// Few words, so that messages often begin alike or are the same.
const line = fc.constantFrom('same\n', 'same', 'other\n', '\n', '日本語\n');
const block = fc.array(line, { minLength: 1, maxLength: 4 }).filter((lines) => lines.join('').trim() !== '');
const message = fc.record({
  blocks: fc.array(block, { minLength: 1, maxLength: 2 }),
  /** The hook is lost from this delta on. */
  streamsUpTo: fc.oneof(fc.constant(99), fc.nat(4)),
  /** The last flush comes after the call's PreToolUse. */
  flushesLate: fc.boolean(),
});

function merge(happenings: Happening[]) {
  const shown: string[] = [];
  const merger = new TextMerger({ send: ({ text }) => shown.push(text), discard: () => shown.push('[discarded]') });
  for (const happen of happenings) happen(merger, shown);
  return shown.join('');
}

const withoutSpace = (text: string) => text.replace(/\s/g, '');

test('text and calls come once and in order, however hooks and transcript interleave', () => {
  fc.assert(
    fc.property(
      fc.array(message, { minLength: 1, maxLength: 5 }),
      fc.infiniteStream(fc.boolean()),
      (messages, hookFirst) => {
        const hooks: Happening[] = [];
        const records: Happening[] = [];
        const recorded = new Set<number>();
        for (const [n, { blocks, streamsUpTo, flushesLate }] of messages.entries()) {
          const deltas = blocks.flat().slice(0, streamsUpTo);
          const streaming = deltas.map(
            (text, index): Happening =>
              (merger) =>
                merger.streamed({ messageId: `hook-${n}`, index, text, isLast: index === blocks.flat().length - 1 }),
          );
          const announce: Happening = (merger) => recorded.has(n) || merger.holdUntil(`call ${n}`);
          hooks.push(...streaming.toSpliced(flushesLate ? -1 : streaming.length, 0, announce));
          for (const [b, lines] of blocks.entries()) {
            records.push((merger) => merger.recorded({ messageId: `record-${n}-${b}`, text: lines.join('') }));
          }
          records.push((merger, shown) => {
            shown.push(`[call ${n}]`);
            recorded.add(n);
            merger.release(`call ${n}`);
          });
        }
        const order: Happening[] = [];
        while (hooks.length + records.length > 0) {
          const source = records.length === 0 || (hooks.length > 0 && hookFirst.next().value) ? hooks : records;
          order.push(...source.splice(0, 1));
        }
        const expected = messages.map(({ blocks }, n) => `${blocks.flat().join('')}[call ${n}]`).join('');
        expect(withoutSpace(merge(order))).toBe(withoutSpace(expected));
      },
    ),
    { seed: 7, numRuns: runs(20_000) },
  );
});

test('one message is exact to the character, wherever its record falls among its deltas', () => {
  fc.assert(
    fc.property(block, fc.nat(), (lines, at) => {
      const deltas = lines.map(
        (text, index): Happening =>
          (merger) =>
            merger.streamed({ messageId: 'hook', index, text }),
      );
      const record: Happening = (merger) => merger.recorded({ messageId: 'record', text: lines.join('') });
      expect(merge(deltas.toSpliced(at % (deltas.length + 1), 0, record))).toBe(lines.join(''));
    }),
    { seed: 7, numRuns: runs(2000) },
  );
});

test('a retried request does not repeat what its first attempt streamed', () => {
  const stream = (messageId: string, lines: string[]) =>
    lines.map(
      (text, index): Happening =>
        (merger) =>
          merger.streamed({ messageId, index, text }),
    );
  const record: Happening = (merger) => merger.recorded({ messageId: 'record', text: 'one\ntwo\n' });
  expect(merge([...stream('a', ['one\n']), ...stream('b', ['one\n', 'two\n']), record])).toBe('one\ntwo\n');
  expect(merge([...stream('a', ['one\n']), record, ...stream('b', ['one\n', 'two\n'])])).toBe('one\ntwo\n');
  expect(merge([...stream('a', ['lost\n']), ...stream('b', ['one\n', 'two\n']), record])).toBe(
    'lost\n[discarded]one\ntwo\n',
  );
});

const whole =
  (messageId: string, text: string): Happening =>
  (merger) =>
    merger.streamed({ messageId, index: 0, text, isLast: true });
const record =
  (text: string): Happening =>
  (merger) =>
    merger.recorded({ messageId: 'record', text });

test('an attempt that ended and has no record is marked as discarded, however its retry comes', () => {
  const stall: Happening = (merger) => merger.stopWaiting();
  expect(merge([whole('a', 'lost'), record('kept')])).toBe('lost[discarded]kept');
  expect(merge([whole('a', 'lost'), whole('b', 'kept'), stall, record('kept')])).toBe('lost[discarded]kept');
});

test('with no transcript each reply still goes out, and records that come late add nothing', () => {
  const reply = (id: string): Happening[] => [
    (merger) => merger.beginRequest(),
    (merger) => merger.holdUntil(`result before ${id}`),
    whole(id, `${id} `),
    (merger) => merger.stopWaiting(),
    (merger) => expect(merger.isReplyOut).toBe(true),
  ];
  expect(merge([...reply('one'), ...reply('two'), record('one '), record('two ')])).toBe('one two ');
});

test("a cancelled turn's late record is not repeated, and the next turn may say the same", () => {
  const cut: Happening[] = [
    (merger) => merger.streamed({ messageId: 'a', index: 0, text: 'same\n' }),
    (merger) => merger.endTurn(),
  ];
  const next: Happening[] = [(merger) => merger.beginTurn(), whole('b', 'same\n'), (merger) => merger.forgetLastTurn()];
  expect(merge([...cut, record('same\n'), ...next, record('same\n')])).toBe('same\nsame\n');
  expect(merge([...cut, ...next, record('same\n')])).toBe('same\nsame\n');
});

test('the next reply does not overtake text that follows a quick call, whose result is written before that text', () => {
  const rest = [whole('b', 'Next.'), record('After.'), record('Next.')];
  expect(merge([record('Before.'), whole('a', 'Before.After.'), ...rest])).toBe('Before.After.Next.');
  const lines: Happening[] = [
    (merger) => merger.streamed({ messageId: 'a', index: 0, text: 'Before.\n' }),
    record('Before.\n'),
    (merger) => merger.streamed({ messageId: 'a', index: 1, text: 'After.', isLast: true }),
  ];
  expect(merge([...lines, ...rest])).toBe('Before.\nAfter.Next.');
});

test('a reply streams at once when the transcript has all of the one before', () => {
  expect(merge([record('One.'), record('Two.'), whole('a', 'One.Two.'), whole('b', 'Next.')])).toBe('One.Two.Next.');
  expect(merge([whole('a', 'One.'), record('One.'), whole('b', 'One.')])).toBe('One.One.');
});

test('a reply that begins like the one before is streamed, although it came before the record of that one', () => {
  const nextRequest: Happening = (merger) => merger.beginRequest();
  expect(merge([whole('a', 'Same'), nextRequest, whole('b', 'Same again'), record('Same')])).toBe('SameSame again');
});
