import type { Observation } from '../../claude/screen/observation.ts';
import { FLASH_MS, HIDDEN_DIALOG_MS, SETTLE_MS, SILENT_END_MS, SLOW_START_MS } from '../../claude/timing.ts';
import type { TurnOutcome } from '../../model/events.ts';

/** Where a turn is. No one signal of Claude's says when it is over, so each phase has its own way to end. */
export type TurnState =
  | { phase: 'idle' }
  /** Claude is being started, or the prompt is on its way in. */
  | { phase: 'delivering' }
  /** Claude has the prompt, and has not yet been seen at work. */
  | { phase: 'submitted' }
  | { phase: 'working' }
  /** Claude has said that it stops. A user's Stop hook may yet send it on. */
  | { phase: 'stopping'; outcome: TurnOutcome; isFromRecord?: true; isAllOut?: true }
  /** The main conversation has stopped, and a subagent's report or a queued message will start it again. */
  | { phase: 'background' }
  /** `told`: Claude has been told to stop. `recorded`: it has written that it did, after all else of the turn. */
  | { phase: 'cancelling'; outcome: TurnOutcome; stage: 'asked' | 'told' | 'recorded' };

export type Signal =
  | { type: 'deliver' }
  | { type: 'submitted' }
  | { type: 'busy' }
  /** A hook shows the main conversation at work. */
  | { type: 'progress' }
  /** A hook or a record says that the turn stops, which does not yet mean that all of it is written. */
  | { type: 'stop'; outcome: TurnOutcome }
  /** All of the turn has been shown but for its last record, so the next sign of idleness is its end. */
  | { type: 'all-out' }
  /** The turn's last record. `isMoreComing` if Claude will start again by itself. */
  | { type: 'recorded'; outcome: TurnOutcome; isMoreComing: boolean }
  | { type: 'cancel'; outcome: TurnOutcome }
  /** Claude has been told to stop. */
  | { type: 'interrupted' }
  /** Claude has been idle for the phase's `patience`. */
  | { type: 'quiet' }
  /** Nothing more can come. */
  | { type: 'abort'; outcome: TurnOutcome };

export type Step = TurnState | { phase: 'ended'; outcome: TurnOutcome };

export const END_TURN: TurnOutcome = { stopReason: 'end_turn' };
export const CANCELLED: TurnOutcome = { stopReason: 'cancelled' };

export function advance(turn: TurnState, signal: Signal): Step {
  if (turn.phase === 'idle') {
    if (signal.type === 'deliver') return { phase: 'delivering' };
    return signal.type === 'progress' ? { phase: 'working' } : turn;
  }
  if (turn.phase === 'cancelling') {
    if (signal.type === 'interrupted') return { ...turn, stage: 'told' };
    if (signal.type === 'stop' && signal.outcome === CANCELLED) return { ...turn, stage: 'recorded' };
    return signal.type === 'quiet' || signal.type === 'abort' ? { phase: 'ended', outcome: turn.outcome } : turn;
  }
  if (signal.type === 'abort') return { phase: 'ended', outcome: signal.outcome };
  if (signal.type === 'cancel') return { phase: 'cancelling', outcome: signal.outcome, stage: 'asked' };
  if (turn.phase === 'delivering') return signal.type === 'submitted' ? { phase: 'submitted' } : turn;

  switch (signal.type) {
    case 'submitted':
      return turn.phase === 'working' ? turn : { phase: 'submitted' };
    case 'busy':
      return turn.phase === 'submitted' ? { phase: 'working' } : turn;
    case 'progress':
      return { phase: 'working' };
    case 'stop':
      // The hook for an error whose record, which says more, has overtaken it.
      if (turn.phase === 'stopping' && turn.isFromRecord && 'error' in signal.outcome) return turn;
      return { phase: 'stopping', outcome: signal.outcome };
    case 'all-out':
      return turn.phase === 'stopping' ? { ...turn, isAllOut: true } : turn;
    case 'recorded':
      // A record counts only after its hook. With an error and no hook, Claude may go on with the calls that it has.
      if (turn.phase !== 'stopping')
        return signal.outcome === END_TURN ? turn : { phase: 'stopping', outcome: signal.outcome, isFromRecord: true };
      if (signal.isMoreComing) return { phase: 'background' };
      return { phase: 'ended', outcome: signal.outcome === END_TURN ? turn.outcome : signal.outcome };
    case 'quiet':
      return { phase: 'ended', outcome: turn.phase === 'stopping' ? turn.outcome : END_TURN };
    default:
      return turn;
  }
}

/** For how long Claude must look idle to end the turn, or `undefined` where this observation ends nothing. */
export function patience(turn: TurnState, { activity, isScreenAlone, status }: Observation): number | undefined {
  if (activity !== 'idle') return undefined;
  switch (turn.phase) {
    case 'submitted':
      return SLOW_START_MS;
    case 'working':
      return status ? SILENT_END_MS : HIDDEN_DIALOG_MS;
    case 'background':
      return isScreenAlone ? undefined : SILENT_END_MS;
    case 'stopping':
      return turn.isAllOut ? 0 : SETTLE_MS;
    case 'cancelling':
      return { asked: SILENT_END_MS, told: SETTLE_MS, recorded: FLASH_MS }[turn.stage];
    default:
      return undefined;
  }
}
