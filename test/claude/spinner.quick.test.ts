import { expect, test } from 'vitest';
import { observationOf } from '../../src/claude/screen/observation.ts';

const RULE = '─'.repeat(80);

function ruled(line: string) {
  const lines = ['● Some text…', '', line, '  ⎿  ◼ Retrying uploads', RULE, '❯', RULE, '  ⏸ manual mode on'];
  return observationOf({ lines, cursor: { x: 2, y: 5 }, title: '◐ Claude Code' }, undefined);
}

function flat(line: string) {
  const lines = ['claude: Some text…', line, '◼  Retrying uploads', 'manual mode on  ·  esc to interrupt', '$'];
  return observationOf({ lines, cursor: { x: 1, y: 4 }, title: '◐ Claude Code', isFlat: true }, undefined);
}

test.each([
  [ruled('✶ Julienning… (running Stop hook · 1s · ↓ 30 tokens)'), 'Julienning…'],
  [ruled('* Retrying uploads… (2s · ↓ 85 tokens · thinking)'), 'Retrying uploads… (thinking)'],
  [ruled('· Retrying in 5 batches… (2s)'), 'Retrying in 5 batches…'],
  [ruled('✻ Continuing at step 3…'), 'Continuing at step 3…'],
  [ruled('✻ Retrying the uploads that'), undefined],
  [ruled('✻ Cooked for 1s · done 9:16 AM'), undefined],
  [flat('Retrying uploads…'), 'Retrying uploads…'],
])('the spinner gives its words with nothing that ticks, and a task is no retry: %#', ({ spinner, box }, words) => {
  expect([spinner, box?.isRead, box?.retry]).toEqual([words, true, undefined]);
});

test('a retry is read in either look, also where a narrow terminal cuts it', () => {
  const retry = '500 Boom · retrying in 2s · attempt 3/10';
  expect([ruled(`✻ ${retry}`).box?.retry, flat(retry).box?.retry]).toEqual([retry, retry]);
  expect(ruled('✻ 500 Boom · retrying in 2s · att…').box?.retry).toBeDefined();
});
