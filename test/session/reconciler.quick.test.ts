import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Card } from '../../src/model/cards.ts';
import { type TextFacts, textState } from '../../src/session/asking/await-text.ts';
import { Reconciler, type Wait } from '../../src/session/asking/reconciler.ts';
import { EventLog } from '../../src/session/state/event-log.ts';
import { OpenCards } from '../../src/session/state/open-cards.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function reconciled() {
  const eventLog = new EventLog();
  const events: string[] = [];
  eventLog.added.on((event) => events.push(event.type === 'card-closed' ? event.outcome : event.type));
  const cards = new OpenCards(eventLog);
  const waits = new Set<Wait>();
  const reconciler = new Reconciler(cards, () => [...waits]);
  cards.changed.on(() => reconciler.reconcile());
  const begin = (more: Partial<Wait> = {}, warning?: string) => {
    const card: Card = { kind: 'dialog', id: 'id', title: '', text: '', explanation: '', options: [], warning };
    const dueAt = performance.now() + 500;
    const settle = async () => void waits.delete(wait);
    const wait: Wait = { card: () => (performance.now() < dueAt ? undefined : card), settle, ...more };
    waits.add(wait);
    reconciler.reconcile();
    return wait;
  };
  return { events, cards, waits, reconciler, begin };
}

test('a card comes by itself when it is due, stays for as long as its wait, and goes with it', () => {
  const { events, waits, reconciler, begin } = reconciled();
  const wait = begin();
  expect(events).toEqual([]);
  vi.advanceTimersByTime(3_600_000);
  expect([events, vi.getTimerCount()]).toEqual([['card'], 0]);
  waits.delete(Object.assign(wait, { outcome: 'Answered there.' }));
  reconciler.reconcile();
  expect(events).toEqual(['card', 'Answered there.']);
});

test('the first reply wins, and one that the wait objects to leaves the card open', async () => {
  const { events, reconciler, begin } = reconciled();
  begin({ objection: ({ type }) => (type === 'in-chat' ? 'Pick an option.' : undefined) });
  vi.advanceTimersByTime(1000);
  await expect(reconciler.reply('id', { type: 'in-chat' })).rejects.toThrow('Pick an option.');
  const [first, second] = [1, 2].map(() => reconciler.reply('id', { type: 'refuse' }));
  await expect(second).rejects.toThrow('already answered. Refused.');
  vi.advanceTimersByTime(1000);
  expect([await first, events]).toEqual(['Refused.', ['card', 'Refused.']]);
});

test('a card that went up early gets its text, and loses its warning once that is whole', () => {
  const { cards, reconciler, begin } = reconciled();
  let text = { explanation: 'Because', isWhole: false };
  begin({ text: () => text }, 'Still writing');
  vi.advanceTimersByTime(1000);
  expect(cards.all).toMatchObject([{ explanation: 'Because', warning: 'Still writing' }]);
  text = { explanation: 'Because of this.', isWhole: true };
  reconciler.reconcile();
  expect(cards.all).toMatchObject([{ explanation: 'Because of this.', warning: undefined }]);
});

describe('a card is due', () => {
  const ended = (isAfterCall: boolean) => ({ streamEnd: { at: 600, isAfterCall } });
  test.each<[string, Partial<TextFacts>, string]>([
    ['at once when its call is recorded', { isRecorded: true }, 'whole at 0'],
    ["at the stream's end", ended(true), 'whole at 600'],
    [
      'for a question, only if its record with the thinking fails to come',
      { ...ended(true), kind: 'question' },
      'whole at 1600',
    ],
    [
      "not at the end of a stream that may have been discarded, but by the retry's record",
      ended(false),
      'whole at 1600',
    ],
    ['without that record on a full disk', { ...ended(false), isTranscriptBehind: true }, 'whole at 780'],
    ['within 2 s with no sign of an end', {}, 'overdue at 1850'],
    ['after a minute for a question', { kind: 'question' }, 'overdue at 60000'],
  ])('%s', (_, facts, expected) => {
    const plain = {
      kind: 'permission',
      since: 0,
      isRecorded: false,
      isTranscriptBehind: false,
    } as const;
    const stateAt = (now: number) => textState({ ...plain, streamEnd: undefined, ...facts }, now);
    let now = 0;
    while (stateAt(now) === 'awaited') now += 10;
    expect(`${stateAt(now)} at ${now}`).toBe(expected);
  });
});
