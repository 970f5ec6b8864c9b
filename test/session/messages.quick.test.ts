import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { SessionEvent } from '../../src/model/events.ts';
import { isOnItsWay, type MessageState } from '../../src/model/messages.ts';
import { CANCELLED, END_TURN } from '../../src/model/outcomes.ts';
import { EventLog } from '../../src/session/state/event-log.ts';
import { advance, Messages, type Signal } from '../../src/session/turn/messages.ts';
import { Turns } from '../../src/session/turn/turns.ts';

const DIED = { error: { code: 'claude-failed', message: 'Killed' } } as const;

function session() {
  const eventLog = new EventLog();
  const events: SessionEvent[] = [];
  eventLog.added.on((event) => events.push(event));
  const messages = new Messages(eventLog);
  const request = (id: string) => ({ id, prompt: [{ type: 'text' as const, text: id }], viewerId: 'editor' });
  return {
    messages,
    events,
    request,
    turns: new Turns(eventLog, messages, () => undefined),
    type(id: string) {
      messages.add(request(id));
      messages.noteTyped(id, id, false);
    },
    record: (text: string) => messages.noteRecorded({ type: 'user', text }, true),
    shown: () =>
      events.flatMap((event) => (event.type === 'user' ? `${event.viewerId ?? 'terminal'}: ${event.text}` : [])),
  };
}

test('only what was never typed, or what Claude gave back, is said not to have been sent', () => {
  const setback = { type: 'cancelled' } as const;
  const anySignal = fc.constantFrom<Signal>({ type: 'typed' }, { type: 'taken' }, { type: 'given-up', setback });
  fc.assert(
    fc.property(fc.array(anySignal), (signals) => {
      const last = signals.reduce<MessageState>(advance, { state: 'queued' });
      expect(last.state === 'returned').toBe(signals[0]?.type === 'given-up');
    }),
  );
});

test("the terminal's words and an editor's are each shown once, in Claude's order", () => {
  const { type, record, shown } = session();
  type('B');
  record('A');
  record('B');
  record('B');
  expect(shown()).toEqual(['terminal: A', 'editor: B', 'terminal: B']);
});

test('sending one id twice is harmless', () => {
  const { messages, request } = session();
  expect([messages.add(request('A')), messages.add(request('A')), messages.all.length]).toEqual([true, false, 1]);
});

test.each([
  ['a cancel', CANCELLED, 'returned'],
  ["Claude's death", DIED, 'unknown'],
])('after %s a typed message is not shown as said', (_, outcome, state) => {
  const { messages, type, shown } = session();
  type('A');
  messages.endTurn(['A'], outcome);
  expect([messages.get('A')?.state, shown()]).toEqual([state, []]);
});

test('a message of which nothing was known is taken if it turns up after all', () => {
  const { messages, type, record, shown } = session();
  type('A');
  messages.endTurn(['A'], DIED);
  record('A');
  expect([messages.get('A')?.state, shown()]).toEqual(['taken', ['editor: A']]);
});

test('each message gets one end of a turn, in order, and none is left on its way', () => {
  const actions = fc.array(fc.constantFrom('prompt', 'began', 'ended', 'died', 'cancel'), { maxLength: 60 });
  fc.assert(
    fc.property(actions, (story) => {
      const { messages, turns, events, request } = session();
      for (const [index, action] of story.entries()) {
        if (action === 'prompt' && messages.add(request(`${index}`))) turns.enqueue(request(`${index}`));
        else if (action === 'began') turns.noteWorkBegan();
        else if (action !== 'cancel') turns.noteWorkEnded(action === 'died' ? DIED : END_TURN);
        else {
          turns.dropQueue();
          turns.stop(CANCELLED);
        }
      }
      while (turns.current) turns.noteWorkEnded(END_TURN);
      const ended = events.flatMap((event) => (event.type === 'turn-end' ? event.messageIds : []));
      expect(ended).toEqual(messages.all.map(({ id }) => id));
      expect(messages.all.filter(isOnItsWay)).toEqual([]);
    }),
  );
});
