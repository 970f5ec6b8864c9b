import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { type TextFacts, textState } from '../../src/claude/inferred/displayed-text.ts';
import type { ClaudeEvent } from '../../src/claude/stream/events.ts';
import { Reconciler, type Wait } from '../../src/claude/waits/reconciler.ts';
import type { Card } from '../../src/model/cards.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function reconciled() {
  const emitted: ClaudeEvent[] = [];
  const events: string[] = [];
  const waits = new Set<Wait>();
  const emit = (event: ClaudeEvent) => {
    emitted.push(event);
    events.push(event.type === 'wait-ended' ? event.outcome.type : event.type);
    reconciler.reconcile();
  };
  const reconciler: Reconciler = new Reconciler(emit, () => [...waits]);
  const begin = (more: Partial<Wait> = {}, warning?: string) => {
    const card: Card = { kind: 'dialog', id: 'id', title: '', text: '', explanation: '', options: [], warning };
    const dueAt = performance.now() + 500;
    const settle = async () => void waits.delete(wait);
    const wait: Wait = { card: () => (performance.now() < dueAt ? undefined : card), settle, ...more };
    waits.add(wait);
    reconciler.reconcile();
    return wait;
  };
  return { events, emitted, waits, reconciler, begin };
}

test('a card comes by itself when it is due, stays for as long as its wait, and goes with it', () => {
  const { events, waits, reconciler, begin } = reconciled();
  const wait = begin();
  expect(events).toEqual([]);
  vi.advanceTimersByTime(3_600_000);
  expect([events, vi.getTimerCount()]).toEqual([['wait-began'], 0]);
  waits.delete(Object.assign(wait, { outcome: { type: 'allowed', by: 'terminal' } }));
  reconciler.reconcile();
  expect(events).toEqual(['wait-began', 'allowed']);
});

test('the first reply wins, and one that the wait objects to leaves the card open', async () => {
  const { events, reconciler, begin } = reconciled();
  begin({ objection: ({ type }) => (type === 'in-chat' ? 'Pick an option.' : undefined) });
  vi.advanceTimersByTime(1000);
  await expect(reconciler.reply('id', { type: 'in-chat' })).rejects.toThrow('Pick an option.');
  const [first, second] = [1, 2].map(() => reconciler.reply('id', { type: 'refuse' }));
  expect(await second).toBe(undefined);
  vi.advanceTimersByTime(1000);
  expect([await first, events]).toEqual([{ type: 'refused' }, ['wait-began', 'refused']]);
});

test('a reply is not taken for a wait that turns out to be over', async () => {
  const { events, waits, reconciler, begin } = reconciled();
  const wait = begin({ confirm: async () => waits.delete(wait) });
  vi.advanceTimersByTime(1000);
  expect(await reconciler.reply('id', { type: 'refuse' })).toBe(undefined);
  expect(events).toEqual(['wait-began', 'dropped']);
});

test('a card that went up early gets its text until that is whole', () => {
  const { emitted, reconciler, begin } = reconciled();
  let text = { explanation: 'Because', isWhole: false };
  begin({ text: () => text }, 'Still writing');
  vi.advanceTimersByTime(1000);
  expect(emitted.at(-1)).toMatchObject({ type: 'wait-explained', ...text });
  text = { explanation: 'Because of this.', isWhole: true };
  reconciler.reconcile();
  vi.runAllTimers();
  expect(emitted.at(-1)).toMatchObject({ type: 'wait-explained', ...text });
});

describe('without the mod a card is due', () => {
  const ended = (isAfterCall: boolean) => ({ streamEnd: { at: 600, isAfterCall } });
  test.each<[string, Partial<TextFacts>, string]>([
    ['at once when its call is recorded', { isRecorded: true }, 'recorded at 0'],
    ["soon after the stream's end", ended(true), 'displayed at 780'],
    [
      'for a question, only if its record with the thinking fails to come',
      { ...ended(true), kind: 'question' },
      'displayed at 1600',
    ],
    [
      "not at the end of a stream that may have been discarded, but by the retry's record",
      ended(false),
      'displayed at 1600',
    ],
    [
      "not ahead of the prompt's own record, if that is only slow",
      { ...ended(true), lacksPrompt: true },
      'displayed at 1600',
    ],
    ['within 2 s with no sign of an end', {}, 'overdue at 1850'],
    ['after a minute for a question', { kind: 'question' }, 'overdue at 60000'],
  ])('%s', (_, facts, expected) => {
    const plain = {
      kind: 'permission',
      since: 0,
      isRecorded: false,
    } as const;
    const stateAt = (now: number) => textState({ ...plain, streamEnd: undefined, ...facts }, now);
    let now = 0;
    while (stateAt(now) === 'awaited') now += 10;
    expect(`${stateAt(now)} at ${now}`).toBe(expected);
  });
});
