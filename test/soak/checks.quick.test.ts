import { describe, expect, test } from 'vitest';
import { checkAnswer, checkVerdict, RAN } from './checks/answers.ts';
import {
  checkArrival,
  checkBox,
  checkConversation,
  checkNotLost,
  checkOutcome,
  checkShown,
  inputsOf,
} from './checks/prompts.ts';
import { checkAgentText, checkModNotice, checkOrder, checkText, checkTextBefore } from './checks/text.ts';
import { type Look, WaitWatch } from './checks/waits.ts';
import { type CallShape, plainPlan, type Writer } from './draw/plans.ts';
import { logItems } from './play/viewers.ts';
import type { Call, Item, Message, Prompt, Round, View } from './record.ts';

const WHY = { label: 't1p1z', text: 't1p1z w0 w1\nt1p1z w0 w1\nt1p1z w1 w2' };
const DONE = { label: 't1p2z', text: 't1p2z w0' };
const WORDS = 'Please do t1m1z\n\tnow';
const CALL: Item = { type: 'call', text: 'toolu_t1c1z' };
const USER: Item = { type: 'user', text: WORDS };

const aRound = (disruptedBy?: Round['disruptedBy']): Round => ({
  number: 1,
  plan: plainPlan('default'),
  prompts: [],
  messages: [],
  disruptedBy,
});
const endingAt = (endedAt?: number) => ({ receivedAt: 0, endedAt, hungUp: false, sent: [] });

function aPrompt(writer: Writer, fields: Partial<Prompt> = {}): Prompt {
  const shape = { ...plainPlan('default').prompts[0], writer };
  return { tag: 't1m1z', text: WORDS, shape, round: aRound(), isSent: true, hasArrived: true, isKept: true, ...fields };
}

function aMessage(fields: Partial<Message> = {}): Message {
  const facts = { isAgents: false, isFaulted: false, isKept: false, isDiscarded: false };
  return { round: aRound(), order: [], passages: [WHY], calls: [], request: endingAt(1), ...facts, ...fields };
}

function aCall(shape: Partial<CallShape> = {}, fields: Partial<Call> = {}): Call {
  return {
    id: CALL.text,
    shape: { kind: 'command', allows: true, pick: 0, pauseMs: 0, answeredBy: 'editor', answerAfterMs: 0, ...shape },
    message: aMessage(),
    explanation: WHY,
    mustAsk: true,
    results: [],
    ...fields,
  };
}

const shown = (...pieces: (string | Item)[]): View => ({
  name: 'log --follow',
  items: pieces.flatMap((piece) => (typeof piece === 'string' ? logItems([{ type: 'text', text: piece }]) : piece)),
});

describe('the check of text', () => {
  const messages = [aMessage(), aMessage({ passages: [DONE] })];

  test("passes text that comes in pieces, with Tandem's own words between its messages", () => {
    const view = shown(WHY.text.slice(0, 9), CALL, WHY.text.slice(9), '\n\nRetrying.\n\n', DONE.text);
    expect(() => checkText(messages, view)).not.toThrow();
  });

  test.each([
    ['a lost character', `${WHY.text.slice(0, -1)}\n${DONE.text}`],
    ['a lost line that equals the one before it', `t1p1z w0 w1\nt1p1z w1 w2\n${DONE.text}`],
    ['a lost line break', `${WHY.text.replace('\n', '')}\n${DONE.text}`],
    ['a lost message', WHY.text],
    ['the end of a line a second time', `${WHY.text}\n\nw2\n${DONE.text}`],
    ['a message a second time', `${WHY.text}\n${DONE.text}\n${WHY.text}`],
  ])('notices %s', (_, text) => {
    expect(() => checkText(messages, shown(text))).toThrow(/^text: /);
  });

  test('lets a cancel cut text short, unless Claude has kept it', () => {
    const round = aRound('cancel');
    checkText([aMessage({ round })], shown('t1p1z w0'));
    expect(() => checkText([aMessage({ round, isKept: true })], shown('t1p1z w0'))).toThrow('shows t1p1z');
  });

  test('notices discarded text that reads as part of the answer', () => {
    const retried = [aMessage({ isFaulted: true, isDiscarded: true })];
    checkText(retried, shown('t1p1z w0', 'Claude discarded this.'));
    expect(() => checkText(retried, shown('t1p1z w0'))).toThrow('reads as part of the answer');
  });

  test('notices a call that is missing or doubled, and whatever is out of order', () => {
    const asked = [aMessage({ order: ['t1m1z', WHY.label, CALL.text] })];
    checkText(asked, shown(WHY.text, CALL));
    expect(() => checkText(asked, shown(WHY.text))).toThrow('0 times');
    expect(() => checkText(asked, shown(WHY.text, CALL, CALL))).toThrow('2 times');
    checkOrder(asked, shown(USER, WHY.text, CALL), true);
    expect(() => checkOrder(asked, shown(WHY.text, USER), false)).toThrow(/^order: /);
    expect(() => checkOrder(asked, shown(CALL, WHY.text), true)).toThrow(/^mod: /);
  });

  test('notices a card that comes before its text and does not say so', () => {
    const [silent, frank] = [aCall(), aCall({}, { card: { at: 0, saysStillWriting: true } })];
    checkTextBefore(silent, shown(WHY.text).items);
    checkTextBefore(frank, shown('t1p1z w0 w1\n').items);
    expect(() => checkTextBefore(silent, shown('t1p1z w0 w1\n').items)).toThrow('card before its text');
    checkAgentText(silent, `It wrote: ${WHY.text}`);
    expect(() => checkAgentText(silent, 'Asked by a subagent.')).toThrow('card before its text');
  });

  test('wants one notice where the mod is missing, and none where it is not', () => {
    const missing = "Tandem's mod is missing.";
    checkModNotice(shown(missing), false, 1);
    for (const view of [shown(), shown(missing, missing)])
      expect(() => checkModNotice(view, false, 1)).toThrow(/^mod: /);
    expect(() => checkModNotice(shown(missing), true, 1)).toThrow(/^mod: /);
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
    const call = aCall({}, streamed(1, { isAgents: true }));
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
  const forgotten = (writer: Writer, fields = {}) =>
    aPrompt(writer, { round: aRound('cancel'), isKept: false, ...fields });
  const [RETURNED] = logItems([{ type: 'message', state: 'returned', text: WORDS }]);

  test('notices one that reaches the model changed, mixed, doubled or unsent, or is dropped there', () => {
    const prompt = aPrompt('editor');
    const midTurn = `The user sent a new message while you were working:\n${WORDS}\n\nThis is how Claude Code surfaces it.`;
    checkArrival(prompt, inputsOf([{ type: 'text', text: midTurn }]));
    for (const arrived of [WORDS.replace('\t', '    '), `draft ${WORDS}`, WORDS.slice(0, -1)])
      expect(() => checkArrival(prompt, [arrived])).toThrow('(editor) arrived');
    expect(() => checkArrival(aPrompt('draft', { isSent: false }), [WORDS])).toThrow('was not for the model');
    expect(() => checkConversation([prompt], ['t1m1z', 't1m1z'])).toThrow('2 times');
    expect(() => checkConversation([prompt], [])).toThrow('has lost t1m1z');
  });

  test('notices a viewer that differs from the model', () => {
    checkShown(aPrompt('person'), shown(USER));
    checkShown(forgotten('script'), shown(USER, RETURNED));
    expect(() => checkShown(aPrompt('person'), shown())).toThrow('0 times');
    expect(() => checkShown(aPrompt('person'), shown(USER, USER))).toThrow('2 times');
    expect(() => checkShown(forgotten('script'), shown(USER))).toThrow('has forgotten it');
    expect(() => checkShown(forgotten('script'), { ...shown(USER, RETURNED), name: 'log' })).toThrow(
      'has forgotten it',
    );
    expect(() => checkShown(aPrompt('script'), shown(USER, RETURNED))).toThrow('false report');
  });

  test('notices one that is lost in silence, or is in the wrong box', () => {
    checkNotLost(forgotten('script'), [shown(RETURNED)]);
    expect(() => checkNotLost(forgotten('script'), [shown()])).toThrow('unmentioned');
    checkBox([forgotten('person', { isInBox: true, belongsInBox: true })], '');
    expect(() => checkBox([forgotten('person', { belongsInBox: true })], '')).toThrow('belongs in the box');
    expect(() => checkBox([forgotten('editor', { isInBox: true })], '')).toThrow('was left in');
  });

  test('notices an end that has no cause', () => {
    checkOutcome(forgotten('editor', { outcome: 'cancelled' }));
    for (const outcome of ['cancelled', 'error: Overloaded', 'refusal'])
      expect(() => checkOutcome(aPrompt('editor', { outcome }))).toThrow('wrong end');
    expect(() => checkOutcome(forgotten('editor', { outcome: 'end_turn' }))).toThrow('false report');
  });
});

describe('the check of answers', () => {
  const [yes, no] = [true, false].map((allows) => ({ answer: { allows, pick: 0 } }));

  test('notices an answer that the user did not give', () => {
    const told = (text: string, fields = {}) =>
      aCall(
        { kind: 'question' },
        {
          message: aMessage({ round: aRound('cancel') }),
          results: [{ toolUseId: '', text, isError: false }],
          ...fields,
        },
      );
    checkAnswer(told('Amber', yes), undefined);
    expect(() => checkAnswer(told('Birch', yes), undefined)).toThrow('wrong answer');
    expect(() => checkAnswer(told('Amber'), undefined)).toThrow('wrong answer');
  });

  test('notices a command that ran refused, unasked or twice, did not run when allowed, or is said not to have', () => {
    checkAnswer(aCall({}, yes), RAN);
    expect(() => checkAnswer(aCall({}, no), RAN)).toThrow('wrong answer');
    expect(() => checkAnswer(aCall(), RAN)).toThrow('without its card');
    expect(() => checkAnswer(aCall({}, yes), RAN + RAN)).toThrow('wrong answer');
    expect(() => checkAnswer(aCall({}, yes), undefined)).toThrow('wrong answer');
    expect(() => checkVerdict(aCall(), RAN, 'Refused.')).toThrow('false report');
  });
});
