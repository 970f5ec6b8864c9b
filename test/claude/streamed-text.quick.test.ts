import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StreamedText } from '../../src/claude/stream/streamed-text.ts';

test('however a block is split and wherever its stream stops, viewers get its record once', () => {
  const written = 'same\nsame\nKeep <cc-memory id="1">this</cc-memory> if a < b, 日本語';
  const recorded = 'same\nsame\nKeep this if a < b, 日本語';
  fc.assert(
    fc.property(fc.array(fc.nat(written.length)), (cuts) => {
      const stream = new StreamedText();
      const ends = cuts.sort((a, b) => a - b);
      const pieces = ends.map((end, index) =>
        stream.add({ messageId: 'step', text: written.slice(ends[index - 1] ?? 0, end) }),
      );
      const rest = stream.complete({ messageId: 'row', text: recorded });
      expect([...pieces, rest].map(({ text }) => text).join('')).toBe(recorded);
      expect([rest.wasDiscarded, stream.abandon()]).toEqual([undefined, []]);
    }),
  );
});

test('a record that is not what was streamed is shown whole, and says so', () => {
  const stream = new StreamedText();
  stream.add({ messageId: 'step', text: 'First try' });
  expect(stream.complete({ messageId: 'row', text: 'Second' })).toEqual({
    messageId: 'row',
    text: 'Second',
    wasDiscarded: true,
  });
});
