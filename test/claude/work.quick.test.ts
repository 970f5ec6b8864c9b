import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import type { Observation } from '../../src/claude/screen/observation.ts';
import { Work } from '../../src/claude/stream/work.ts';
import { advance, patience, type Signal, type Step, type WorkState } from '../../src/claude/stream/work-state.ts';
import { SETTLE_MS, SLOW_START_MS } from '../../src/claude/timing.ts';
import { CANCELLED, END_TURN } from '../../src/model/outcomes.ts';

const FAILED = { error: { code: 'claude-failed', message: 'Overloaded' } } as const;
const IDLE = { activity: 'idle', isScreenAlone: false, status: { status: 'idle' } } as Observation;
const SIGNALS = {
  submitted: { type: 'submitted' },
  busy: { type: 'busy' },
  progress: { type: 'progress' },
  stop: { type: 'stop', outcome: END_TURN },
  step: { type: 'step' },
  complete: { type: 'complete', outcome: END_TURN, isMoreComing: false },
  'complete-with-subagent': { type: 'complete', outcome: END_TURN, isMoreComing: true },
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
const anyWork = anySignals
  .map((signals) => after([SIGNALS.submitted, ...signals]))
  .filter((step): step is WorkState => step.phase !== 'ended');

afterEach(() => void vi.useRealTimers());

test.each([
  ['a plain turn', 'submitted progress stop last-record', END_TURN],
  ['one that Claude began', 'progress stop last-record', END_TURN],
  ["one that a user's Stop hook sends on", 'submitted stop progress stop last-record', END_TURN],
  ['one with a subagent', 'submitted stop record-with-subagent submitted stop last-record', END_TURN],
  ['an API error', 'submitted failure error-record', FAILED],
  ['a stream that fails after a whole call', 'submitted progress error-record progress stop last-record', END_TURN],
  ['an error with no hook', 'submitted error-record quiet', FAILED],
  ['a blocked prompt', 'submitted quiet', END_TURN],
  ['the last record of the turn before', 'submitted last-record quiet', END_TURN],
  ['one that the mod tells of', 'submitted step stop last-record step complete', END_TURN],
  ['such a one with a subagent', 'submitted step complete-with-subagent step complete', END_TURN],
  ['a cancel', 'submitted cancel interrupted interruption-record quiet', CANCELLED],
])('%s ends at its last signal, and no sooner', (_, story, outcome) => {
  const signals = story.split(' ').map((name) => SIGNALS[name as Name]);
  expect(after(signals.slice(0, -1)).phase).not.toBe('ended');
  expect(after(signals)).toEqual({ phase: 'ended', outcome });
});

test('whatever came before and comes after, a cancel ends the turn as cancelled', () => {
  fc.assert(
    fc.property(anyWork, anySignals, (turn, later) => {
      expect(after([SIGNALS.cancel, ...later, SIGNALS.quiet], turn)).toEqual({ phase: 'ended', outcome: CANCELLED });
    }),
  );
});

test('no work outlasts an idle Claude unless the mod will tell of its end, and none ends by itself on a busy one', () => {
  fc.assert(
    fc.property(anyWork, (turn) => {
      fc.pre(turn.phase !== 'running');
      expect(patience(turn, IDLE)).toBeLessThanOrEqual(SLOW_START_MS);
      expect(advance(turn, SIGNALS.quiet).phase).toBe('ended');
      for (const activity of ['busy', 'elsewhere'] as const)
        expect(patience(turn, { ...IDLE, activity, status: undefined })).toBe(undefined);
    }),
  );
});

test('a turn that has stopped ends although the input box is out of sight', () => {
  expect(patience({ phase: 'stopping', outcome: END_TURN }, { ...IDLE, activity: 'elsewhere' })).toBe(SETTLE_MS);
});

test('idleness counts only while it lasts and nothing is asked', async () => {
  vi.useFakeTimers();
  const work = new Work();
  const phaseAfter = async (ms: number, observation = IDLE, isOccupied = false) => {
    vi.advanceTimersByTime(ms);
    work.observe(observation, isOccupied);
    await vi.advanceTimersByTimeAsync(0);
    return work.phase;
  };
  work.tell(SIGNALS.progress);
  work.tell(SIGNALS.stop);
  expect([
    await phaseAfter(0),
    await phaseAfter(SETTLE_MS - 1, { ...IDLE, activity: 'busy' }),
    await phaseAfter(SETTLE_MS),
    await phaseAfter(SETTLE_MS, IDLE, true),
    await phaseAfter(SETTLE_MS),
    await phaseAfter(SETTLE_MS),
  ]).toEqual(['stopping', 'stopping', 'stopping', 'stopping', 'stopping', 'idle']);
});
