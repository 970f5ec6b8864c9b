import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyScanner } from '../../src/terminal/attach/key-scanner.ts';
import { runs } from '../support/property-runs.ts';

test.each([
  ['a control character', '\x1d', 'detach'],
  ['the kitty protocol', '\x1b[93;5u', 'detach'],
  ['the kitty protocol with Num Lock on', '\x1b[93;133u', 'detach'],
  ['the kitty protocol on a Russian layout', '\x1b[1098::93;5u', 'detach'],
  ['modifyOtherKeys', '\x1b[27;5;93~', 'detach'],
  ['Ctrl+Z', '\x1a', 'suspend'],
  ['Ctrl+Z under the kitty protocol', '\x1b[122;5u', 'suspend'],
])("the viewer's own key is found as %s", (_, sequence, key) => {
  expect(new KeyScanner().scan(`abc${sequence}`)).toEqual({ input: 'abc', key });
});

test('Esc goes to Claude at once, and a key that two reads have split is still found', () => {
  expect(new KeyScanner().scan('\x1b')).toEqual({ input: '\x1b' });
  const keys = new KeyScanner();
  expect(keys.scan('a\x1b[93;')).toEqual({ input: 'a' });
  expect(keys.scan('5u')).toEqual({ input: '', key: 'detach' });
});

test('all other input reaches Claude unchanged, however the reads split it', () => {
  const piece = fc.constantFrom(
    ...['a', ']', 'é', '\r', '\x03', '\x07', '\x1b', '\x1b[A', '\x1b[Z', '\x1b[3~', '\x1b[<0;10;5M'],
    ...['\x1b[93;6u', '\x1b[93;5:3u', '\x1b[99;5u', '\x1b[200~pasted \x1d\x1a\x1b[93;5u\x1b[201~'],
  );
  const property = fc.property(fc.array(piece), fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (pieces, sizes) => {
    const typed = pieces.join('');
    const keys = new KeyScanner();
    let passed = '';
    for (let at = 0; at < typed.length; ) {
      const size: number = sizes.next().value;
      const { input, key } = keys.scan(typed.slice(at, at + size));
      expect(key).toBeUndefined();
      passed += input;
      at += size;
    }
    expect(passed).toBe(typed);
  });
  fc.assert(property, { seed: 1, numRuns: runs(1000) });
});
