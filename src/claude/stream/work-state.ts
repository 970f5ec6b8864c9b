import { END_TURN, isCancelled, type TurnOutcome } from '../../model/outcomes.ts';
import type { Observation } from '../screen/observation.ts';
import { FLASH_MS, HIDDEN_DIALOG_MS, SETTLE_MS, SILENT_END_MS, SLOW_START_MS } from '../timing.ts';

/** Where Claude's work is, from a prompt or a command until it is at rest again. */
export type WorkState =
  | { phase: 'idle' }
  /** Claude has the prompt, and has not yet been seen at work. */
  | { phase: 'submitted' }
  /** Claude shows signs of work, and may end with none. */
  | { phase: 'working' }
  /** The mod has told of a turn, and will tell of its end. */
  | { phase: 'running' }
  /** Claude has said that it stops. A user's Stop hook may yet send it on. */
  | { phase: 'stopping'; outcome: TurnOutcome; isFromRecord?: true }
  /** The main conversation has stopped, and a subagent's report or a queued message will start it again. */
  | { phase: 'background'; outcome: TurnOutcome }
  /** `told`: Claude has been told to stop. `confirmed`: it has said that it did, after all else of the turn. */
  | { phase: 'cancelling'; outcome: TurnOutcome; stage: 'asked' | 'told' | 'confirmed' };

export type Signal =
  | { type: 'submitted' }
  | { type: 'busy' }
  /** A hook or a record shows the main conversation at work. */
  | { type: 'progress' }
  /** The mod tells of a request to the model. */
  | { type: 'step' }
  /** The mod tells of the turn's end. `isMoreComing` if Claude will start again by itself. */
  | { type: 'complete'; outcome: TurnOutcome; isMoreComing: boolean }
  /** A hook or a record says that the turn stops, which does not yet mean that all of it is written. */
  | { type: 'stop'; outcome: TurnOutcome }
  /** The turn's last record. */
  | { type: 'recorded'; outcome: TurnOutcome; isMoreComing: boolean }
  | { type: 'cancel'; outcome: TurnOutcome }
  /** Claude has been told to stop. */
  | { type: 'interrupted' }
  /** Claude has been idle for the phase's `patience`. */
  | { type: 'quiet' }
  /** Nothing more can come. */
  | { type: 'abort'; outcome: TurnOutcome };

export type Step = WorkState | { phase: 'ended'; outcome: TurnOutcome };

export function advance(work: WorkState, signal: Signal): Step {
  if (work.phase === 'cancelling') return whileCancelling(work, signal);
  if (signal.type === 'progress') return { phase: 'working' };
  if (signal.type === 'step') return { phase: 'running' };
  if (signal.type === 'submitted') return ['working', 'running'].includes(work.phase) ? work : { phase: 'submitted' };
  if (work.phase === 'idle') return work;
  switch (signal.type) {
    case 'abort':
      return { phase: 'ended', outcome: signal.outcome };
    case 'cancel':
      return { phase: 'cancelling', outcome: signal.outcome, stage: 'asked' };
    case 'busy':
      return work.phase === 'submitted' ? { phase: 'working' } : work;
    case 'complete':
      return afterTurn(signal.outcome, signal.isMoreComing);
    case 'stop':
      // The hook for an error whose record, which says more, has overtaken it.
      if (work.phase === 'stopping' && work.isFromRecord && 'error' in signal.outcome) return work;
      return work.phase === 'running' ? work : { phase: 'stopping', outcome: signal.outcome };
    case 'recorded':
      // A record counts only after its hook. With an error and no hook, Claude may go on with the calls that it has.
      if (work.phase !== 'stopping')
        return signal.outcome === END_TURN ? work : { phase: 'stopping', outcome: signal.outcome, isFromRecord: true };
      return afterTurn(signal.outcome === END_TURN ? work.outcome : signal.outcome, signal.isMoreComing);
    case 'quiet':
      return { phase: 'ended', outcome: 'outcome' in work ? work.outcome : END_TURN };
    default:
      return work;
  }
}

/** For how long Claude must look idle to end the work, or `undefined` where this observation ends nothing. */
export function patience(
  work: WorkState,
  { activity, dialog, isScreenAlone, status }: Observation,
): number | undefined {
  // In a terminal of a few rows, a box that holds text can come and go many times a second.
  const hidesBox = work.phase === 'stopping' && activity === 'elsewhere' && status?.status === 'idle' && !dialog;
  if (activity !== 'idle' && !hidesBox) return undefined;
  switch (work.phase) {
    case 'submitted':
      return SLOW_START_MS;
    case 'working':
      return status ? SILENT_END_MS : HIDDEN_DIALOG_MS;
    case 'background':
      return isScreenAlone ? undefined : SILENT_END_MS;
    case 'stopping':
      return SETTLE_MS;
    case 'cancelling':
      return { asked: SILENT_END_MS, told: SETTLE_MS, confirmed: FLASH_MS }[work.stage];
    default:
      return undefined;
  }
}

function whileCancelling(work: Extract<WorkState, { phase: 'cancelling' }>, signal: Signal): Step {
  if (signal.type === 'interrupted') return { ...work, stage: 'told' };
  if (signal.type === 'complete' || (signal.type === 'stop' && isCancelled(signal.outcome)))
    return { ...work, stage: 'confirmed' };
  return signal.type === 'quiet' || signal.type === 'abort' ? { phase: 'ended', outcome: work.outcome } : work;
}

/** An error that more work follows has been told as a notice. */
function afterTurn(outcome: TurnOutcome, isMoreComing: boolean): Step {
  return isMoreComing
    ? { phase: 'background', outcome: isCancelled(outcome) ? outcome : END_TURN }
    : { phase: 'ended', outcome };
}
