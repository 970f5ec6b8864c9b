import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import type { Observation } from '../../src/claude/screen/observation.ts';
import { SETTLE_MS, SLOW_START_MS } from '../../src/claude/timing.ts';
import type { SessionEvent } from '../../src/model/events.ts';
import { EventLog } from '../../src/session/state/event-log.ts';
import {
  advance,
  CANCELLED,
  END_TURN,
  patience,
  type Signal,
  type Step,
  type TurnState,
} from '../../src/session/turn/turn-state.ts';
import { Turns } from '../../src/session/turn/turns.ts';

const FAILED = { error: { code: 'claude-failed', message: 'Overloaded' } } as const;
const IDLE = { activity: 'idle', isScreenAlone: false, status: { status: 'idle' } } as Observation;
const SIGNALS = {
  deliver: { type: 'deliver' },
  submitted: { type: 'submitted' },
  busy: { type: 'busy' },
  progress: { type: 'progress' },
  stop: { type: 'stop', outcome: END_TURN },
  'all-out': { type: 'all-out' },
  failure: { type: 'stop', outcome: FAILED },
  'interruption-record': { type: 'stop', outcome: CANCELLED },
  'last-record': { type: 'recorded', outcome: END_TURN, isMoreComing: false },
  'record-with-subagent': { type: 'recorded', outcome: END_TURN, isMoreComing: true },
  'error-record': { type: 'recorded', outcome: FAILED, isMoreComing: false },
  cancel: { type: 'cancel', outcome: CANCELLED },
  interrupted: { type: 'interrupted' },
  quiet: { type: 'quiet' },
  abort: { type: 'abort', outcome: FAILED },
} satisfies Record<string, Signal>;
type Name = keyof typeof SIGNALS;

/** Stops at the turn's end. */
const after = (signals: Signal[], from: Step = { phase: 'idle' }) =>
  signals.reduce((step, signal) => (step.phase === 'ended' ? step : advance(step, signal)), from);
const anySignals = fc.array(fc.constantFrom<Signal>(...Object.values(SIGNALS)), { maxLength: 30 });
const anyTurn = anySignals
  .map((signals) => after([SIGNALS.deliver, ...signals]))
  .filter((step): step is TurnState => step.phase !== 'ended');

afterEach(() => void vi.useRealTimers());

test.each([
  ['a plain turn', 'deliver submitted progress stop last-record', END_TURN],
  ['one that Claude began', 'progress stop last-record', END_TURN],
  ["one that a user's Stop hook sends on", 'deliver submitted stop progress stop last-record', END_TURN],
  ['one with a subagent', 'deliver submitted stop record-with-subagent submitted stop last-record', END_TURN],
  ['an API error', 'deliver submitted failure error-record', FAILED],
  [
    'a stream that fails after a whole call',
    'deliver submitted progress error-record progress stop last-record',
    END_TURN,
  ],
  ['an error with no hook', 'deliver submitted error-record quiet', FAILED],
  ['a blocked prompt', 'deliver submitted quiet', END_TURN],
  ['the records of the turn before', 'deliver stop last-record error-record submitted last-record quiet', END_TURN],
  ['a cancel', 'deliver submitted cancel interrupted interruption-record quiet', CANCELLED],
])('%s ends at its last signal, and no sooner', (_, story, outcome) => {
  const signals = story.split(' ').map((name) => SIGNALS[name as Name]);
  expect(after(signals.slice(0, -1)).phase).not.toBe('ended');
  expect(after(signals)).toEqual({ phase: 'ended', outcome });
});

test('whatever came before and comes after, a cancel ends the turn as cancelled', () => {
  fc.assert(
    fc.property(anyTurn, anySignals, (turn, later) => {
      expect(after([SIGNALS.cancel, ...later, SIGNALS.quiet], turn)).toEqual({ phase: 'ended', outcome: CANCELLED });
    }),
  );
});

test('once its prompt is in, no turn outlasts an idle Claude, and none ends by itself on a busy one', () => {
  fc.assert(
    fc.property(anyTurn, (turn) => {
      fc.pre(turn.phase !== 'delivering');
      expect(patience(turn, IDLE)).toBeLessThanOrEqual(SLOW_START_MS);
      expect(advance(turn, SIGNALS.quiet).phase).toBe('ended');
      for (const activity of ['busy', 'elsewhere'] as const)
        expect(patience(turn, { ...IDLE, activity })).toBe(undefined);
    }),
  );
});

test('each prompt gets one end, in order, under any signals and cancels of the queue', () => {
  const action = fc.constantFrom<Signal | 'prompt'>('prompt', ...Object.values(SIGNALS).slice(1));
  fc.assert(
    fc.property(fc.array(action, { maxLength: 60 }), (actions) => {
      const eventLog = new EventLog();
      const turns = new Turns(eventLog);
      const [sent, ended]: [string[], string[]] = [[], []];
      eventLog.added.on(
        (event: SessionEvent) => event.type === 'turn-end' && event.promptId && ended.push(event.promptId),
      );
      for (const [index, next] of actions.entries()) {
        if (next === 'prompt') turns.enqueue({ prompt: [], promptId: sent[sent.push(`${index}`) - 1] });
        else {
          if (next.type === 'cancel') turns.dropQueue();
          turns.tell(next);
        }
      }
      while (turns.current) turns.tell(SIGNALS.abort);
      expect(ended).toEqual(sent);
    }),
  );
});

test('idleness counts only while it lasts and nothing is asked', () => {
  vi.useFakeTimers();
  const turns = new Turns(new EventLog());
  const phaseAfter = (ms: number, observation = IDLE, isOccupied = false) => {
    vi.advanceTimersByTime(ms);
    turns.observe(observation, isOccupied);
    return turns.phase;
  };
  turns.tell(SIGNALS.progress);
  turns.tell(SIGNALS.stop);
  expect([
    phaseAfter(0),
    phaseAfter(SETTLE_MS - 1, { ...IDLE, activity: 'busy' }),
    phaseAfter(SETTLE_MS),
    phaseAfter(SETTLE_MS, IDLE, true),
    phaseAfter(SETTLE_MS),
    phaseAfter(SETTLE_MS),
  ]).toEqual(['stopping', 'stopping', 'stopping', 'stopping', 'stopping', 'idle']);
});

test('a turn that is all out ends at the first idleness, unless more was sent or done since', () => {
  const patienceAfter = (story: string) =>
    patience(after(story.split(' ').map((name) => SIGNALS[name as Name])) as TurnState, IDLE);
  expect(patienceAfter('deliver submitted stop all-out')).toBe(0);
  for (const story of ['all-out', 'stop all-out submitted', 'stop all-out progress', 'stop all-out stop'])
    expect(patienceAfter(`deliver submitted ${story}`), story).toBeGreaterThan(0);
});
