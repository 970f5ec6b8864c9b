import { expect, test } from 'vitest';
import { Echoes } from '../../src/session/conversation/echoes.ts';

/** A turn was cancelled before Claude had recorded its prompt, and the next one has begun. */
function afterEarlyCancel() {
  const echoes = new Echoes();
  echoes.expect('First');
  echoes.beginTurn();
  return echoes;
}

test("a cancelled prompt's late record is not shown again, before or after the next prompt is sent", () => {
  expect(afterEarlyCancel().take('First')).toBe('straggler');

  const echoes = afterEarlyCancel();
  echoes.expect('Second');
  expect(['First', 'Second', 'First'].map((text) => echoes.take(text))).toEqual(['straggler', 'echo', 'new']);
});

test('a cancelled prompt that is never recorded hides nothing later', () => {
  const echoes = afterEarlyCancel();
  echoes.expect('Second');
  expect(echoes.take('Second')).toBe('echo');
  expect([echoes.areAwaited, echoes.take('First')]).toEqual([false, 'new']);
});

test('a cancelled prompt that is sent again is taken up by its first record, and its second is not shown either', () => {
  const echoes = afterEarlyCancel();
  echoes.expect('First');
  expect([echoes.take('First'), echoes.areAwaited, echoes.take('First')]).toEqual(['echo', false, 'straggler']);
});
