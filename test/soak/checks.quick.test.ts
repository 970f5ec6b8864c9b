import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { describe, expect, test } from 'vitest';
import { checkAnswer, RAN } from './checks/answers.ts';
import { checkArrival, checkEachOnce, checkOutcome } from './checks/prompts.ts';
import { checkAgentText, checkText, checkTextBefore, shownLines } from './checks/text.ts';
import { type Look, WaitWatch } from './checks/waits.ts';
import { type CallShape, plainStep } from './draw/steps.ts';
import { type Call, isOwed, type Message, type Turn } from './record.ts';

const WHY = { label: 't1p1z', text: 't1p1z w0 w1\nt1p1z w0 w1\nt1p1z w1 w2' };
const DONE = { label: 't1p2z', text: 't1p2z w0' };
const CANCEL = { act: 'cancel', after: 'text', delayMs: 0, held: false } as const;

const aTurn = (fields: Partial<Turn> = {}): Turn => ({
  tag: 't1z',
  step: { ...plainStep('default'), disruption: CANCEL },
  prompt: 'Please do t1z\n\tnow',
  isDelivered: true,
  isDisrupted: false,
  ...fields,
});
const cancelled = () => aTurn({ isDisrupted: true, outcome: 'cancelled', respondedAt: 500 });
const endingAt = (endedAt?: number, receivedAt = 0) => ({ receivedAt, endedAt, hungUp: false });

const aMessage = (fields: Partial<Message> = {}): Message => ({
  turn: aTurn(),
  thread: 'prompted',
  passages: [WHY],
  calls: [],
  request: endingAt(1),
  isFaulted: false,
  isDiscarded: false,
  ...fields,
});

function aCall(shape: Partial<CallShape> = {}, fields: Partial<Call> = {}) {
  const call: Call = {
    id: 'toolu_t1c1z',
    shape: { kind: 'command', allows: true, pick: 0, pauseMs: 0, answeredBy: 'editor', answerAfterMs: 0, ...shape },
    message: aMessage(),
    explanation: WHY,
    mustAsk: true,
    results: [],
    isAnswered: false,
    ...fields,
  };
  call.message.calls.push(call);
  return call;
}

const CALL: SessionUpdate = { sessionUpdate: 'tool_call', toolCallId: 'toolu_t1c1z', title: 'A call' };
const chunk = (text: string): SessionUpdate => ({
  sessionUpdate: 'agent_message_chunk',
  content: { type: 'text', text },
});
const shown = (...pieces: (string | SessionUpdate)[]) =>
  shownLines(pieces.map((piece) => (typeof piece === 'string' ? chunk(piece) : piece)));

describe('the check of text', () => {
  const twoMessages = (turn: Turn) => [aMessage({ turn }), aMessage({ turn, passages: [DONE] })];

  test("passes text that comes in pieces, with Tandem's own words between its messages", () => {
    const lines = shown(WHY.text.slice(0, 9), WHY.text.slice(9), '\n\nRetrying.\n\n', DONE.text);
    expect(() => checkText(twoMessages(aTurn()), lines, isOwed)).not.toThrow();
  });

  test.each([
    ['a lost character', `${WHY.text.slice(0, -1)}\n${DONE.text}`],
    ['a lost line that equals the one before it', `t1p1z w0 w1\nt1p1z w1 w2\n${DONE.text}`],
    ['a lost line break', `${WHY.text.replace('\n', '')}\n${DONE.text}`],
    ['a lost message', WHY.text],
    ['the end of a line a second time', `${WHY.text}\n\nw2\n${DONE.text}`],
    ['a message a second time', `${WHY.text}\n${DONE.text}\n${WHY.text}`],
    ['messages out of order', `${DONE.text}\n${WHY.text}`],
  ])('notices %s', (_, text) => {
    expect(() => checkText(twoMessages(aTurn()), shown(text), isOwed)).toThrow(/^text: /);
  });

  test('lets a cancel cut the text short, but leave no gap and mute no later turn', () => {
    const turn = cancelled();
    checkText(twoMessages(turn), shown('t1p1z w0'), isOwed);
    expect(() => checkText(twoMessages(turn), shown(`t1p1z w0\n${DONE.text}`), isOwed)).toThrow('t1p1z shows');
    const later = aMessage({ turn, thread: 'self-started', request: endingAt(700, 600) });
    expect(() => checkText([later], shown(), isOwed)).toThrow('t1p1z shows');
  });

  test('notices discarded text that reads as part of the answer', () => {
    const turn = aTurn();
    const messages = [aMessage({ turn, isFaulted: true, isDiscarded: true }), aMessage({ turn, passages: [DONE] })];
    checkText(messages, shown(DONE.text), isOwed);
    checkText(messages, shown('t1p1z w0\n\nClaude discarded this.\n\n', DONE.text), isOwed);
    expect(() => checkText(messages, shown('t1p1z w0\n\n', DONE.text), isOwed)).toThrow('reads as part of the answer');
  });

  test('notices a call that is missing, doubled or ahead of its text', () => {
    const messages = [aCall().message];
    checkText(messages, shown(WHY.text, CALL), isOwed);
    expect(() => checkText(messages, shown(WHY.text), isOwed)).toThrow('does not show');
    expect(() => checkText(messages, shown(WHY.text, CALL, CALL), isOwed)).toThrow('shows twice');
    expect(() => checkText(messages, shown(CALL, WHY.text), isOwed)).toThrow('before its text');
  });

  test('notices a card that comes before its text and does not say so', () => {
    const [silent, frank] = [aCall(), aCall({}, { card: { at: 0, saysStillWriting: true } })];
    checkTextBefore(silent, [silent.message], shown(WHY.text));
    checkTextBefore(frank, [frank.message], shown('t1p1z w0 w1\n'));
    expect(() => checkTextBefore(silent, [silent.message], shown('t1p1z w0 w1\n'))).toThrow('card before its text');
    checkAgentText(silent, `It wrote: ${WHY.text}`);
    expect(() => checkAgentText(silent, 'Asked by a subagent.')).toThrow('card before its text');
  });
});

describe('the watch on waits', () => {
  /** The first moment at which the same look is a fault, with that fault. */
  function firstFault(look: Partial<Look> | ((now: number) => Partial<Look>), slackMs = 0) {
    const watch = new WaitWatch(slackMs);
    for (let now = 0; now < 70_000; now += 50) {
      try {
        const seen = typeof look === 'function' ? look(now) : look;
        watch.see({ now, status: 'waiting', pending: [], open: [], cardsSoFar: 0, ...seen });
      } catch (error) {
        return `${now} ms, ${(error as { kind: string }).kind}`;
      }
    }
    return undefined;
  }
  const streamed = (endedAt?: number, fields: Partial<Message> = {}) => ({
    message: aMessage({ request: endingAt(endedAt), ...fields }),
  });

  test.each([
    ['something that is no call', undefined, 2050],
    ['a permission whose stream stays open', aCall({}, streamed()), 2050],
    ['a permission whose text is whole', aCall({}, streamed(1000)), 1300],
    ['a permission with no text', aCall({}, { ...streamed(1000), explanation: undefined }), 2050],
    ['a question whose stream ends late', aCall({ kind: 'question' }, streamed(5000)), 5300],
    ['a question whose stream stays open', aCall({ kind: 'question' }, streamed()), 60_050],
  ])('holds %s to its limit', (_, call, ms) => {
    const pending = call ? [call] : [];
    expect(firstFault({ pending })).toBe(`${ms} ms, wait without a card`);
    expect(firstFault({ pending }, 1000)).toBe(`${ms + 1000} ms, wait without a card`);
  });

  test("knows of an agent's wait although Claude's status is busy", () => {
    const call = aCall({}, streamed(1, { thread: 'agent' }));
    expect(firstFault({ status: 'busy', pending: [call] })).toBe('2050 ms, wait without a card');
    expect(firstFault({ status: 'busy', pending: [call], open: [call] })).toBeUndefined();
  });

  test('begins again with each card, also one that was answered between two looks', () => {
    expect(firstFault((now) => ({ cardsSoFar: Math.min(3, Math.floor(now / 1500)) }))).toBe(
      '6600 ms, wait without a card',
    );
  });

  test('notices a card that outlives its wait', () => {
    const call = aCall();
    expect(firstFault({ pending: [call], open: [call] })).toBeUndefined();
    for (const status of ['idle', 'busy', undefined])
      expect(firstFault({ status, pending: [call], open: [call] })).toBe('1050 ms, card without a wait');
    expect(firstFault({ pending: [], open: [call] })).toBe('1050 ms, card without a wait');
  });
});

describe('the check of prompts', () => {
  test('notices one that is changed, doubled or lost', () => {
    const turn = aTurn();
    checkArrival(turn, ['Earlier.', turn.prompt]);
    for (const arrived of [turn.prompt.replace('\t', '    '), `draft ${turn.prompt}`, turn.prompt.slice(0, -1)])
      expect(() => checkArrival(turn, [arrived])).toThrow('t1z arrived');
    checkEachOnce([turn], [turn.prompt]);
    expect(() => checkEachOnce([turn], [turn.prompt, turn.prompt])).toThrow('2 times');
    expect(() => checkEachOnce([turn], [])).toThrow('has lost t1z');
  });

  test('notices an end that has no cause', () => {
    checkOutcome(cancelled(), false);
    checkOutcome(aTurn({ outcome: 'error: Overloaded' }), true);
    for (const outcome of ['cancelled', 'error: Overloaded', 'refusal'])
      expect(() => checkOutcome(aTurn({ outcome }), false)).toThrow('wrong end');
    expect(() => checkOutcome(aTurn({ outcome: 'end_turn', isDelivered: false }), false)).toThrow('without reaching');
  });
});

describe('the check of answers', () => {
  test('notices an answer that the user did not give', () => {
    const told = (text: string, isAnswered: boolean) =>
      aCall(
        { kind: 'question' },
        { message: aMessage({ turn: cancelled() }), isAnswered, results: [{ toolUseId: '', text, isError: false }] },
      );
    checkAnswer(told('Amber', true), undefined);
    expect(() => checkAnswer(told('Birch', true), undefined)).toThrow('wrong answer');
    expect(() => checkAnswer(told('Amber', false), undefined)).toThrow('wrong answer');
  });

  test('notices a command that ran refused, unasked or twice, or did not run when allowed', () => {
    const answered = { isAnswered: true };
    checkAnswer(aCall({}, answered), RAN);
    expect(() => checkAnswer(aCall({ allows: false }, answered), RAN)).toThrow('wrong answer');
    expect(() => checkAnswer(aCall(), RAN)).toThrow('without its card');
    expect(() => checkAnswer(aCall({}, answered), RAN + RAN)).toThrow('wrong answer');
    expect(() => checkAnswer(aCall({}, answered), undefined)).toThrow('wrong answer');
  });
});
