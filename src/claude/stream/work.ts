import { isDeepStrictEqual } from 'node:util';
import { log } from '../../lib/log.ts';
import { awakeNow, Emitter } from '../../lib/waiting.ts';
import type { TurnOutcome } from '../../model/outcomes.ts';
import type { Observation } from '../screen/observation.ts';
import { advance, patience, type Signal, type WorkState } from './work-state.ts';

/** Runs the state machine of one Claude's work. */
export class Work {
  readonly changed = new Emitter();
  readonly began = new Emitter();
  /** Claude is about to be told to stop. */
  readonly stopping = new Emitter<TurnOutcome>();
  readonly ended = new Emitter<TurnOutcome>();
  state: WorkState = { phase: 'idle' };
  /** The work is a viewer's slash command, whose panel is its output. */
  isCommand = false;
  /** Claude may start again by itself when this turn is over, with nothing to announce that. */
  mayGoOn = false;
  /** Resolves once all that Claude has said by now has been told, which under load lags behind its screen. */
  catchUp: () => Promise<void> = async () => {};
  #idleSince: number | undefined;
  #isCatchingUp = false;

  get phase(): WorkState['phase'] {
    return this.state.phase;
  }

  get isOn(): boolean {
    return this.phase !== 'idle';
  }

  tell(signal: Signal): void {
    const before = this.state;
    const step = advance(before, signal);
    const hasMoved = !isDeepStrictEqual(step, before);
    if (hasMoved || signal.type === 'progress') this.#idleSince = undefined;
    if (!hasMoved) return;
    log.info(`work: ${before.phase} + ${signal.type} = ${step.phase}`);
    this.state = step.phase === 'ended' ? { phase: 'idle' } : step;
    if (step.phase === 'ended' || step.phase === 'background') this.mayGoOn = false;
    if (step.phase === 'ended') {
      this.isCommand = false;
      this.ended.emit(step.outcome);
    } else if (before.phase === 'idle') this.began.emit();
    else if (signal.type === 'cancel') this.stopping.emit(signal.outcome);
    this.changed.emit();
  }

  /** Has Claude stop, also where all that it does is wait. */
  stop(outcome: TurnOutcome): void {
    if (!this.isOn) this.tell({ type: 'progress' });
    this.tell({ type: 'cancel', outcome });
  }

  /** Takes each look at Claude. `isOccupied` while something is being done that its idleness says nothing about. */
  observe(observation: Observation, isOccupied: boolean): void {
    if (observation.activity === 'busy') this.tell({ type: 'busy' });
    const needed = isOccupied ? undefined : patience(this.state, observation);
    const now = awakeNow();
    this.#idleSince = needed === undefined ? undefined : (this.#idleSince ?? now);
    if (needed !== undefined && now - (this.#idleSince ?? now) >= needed) void this.#endIfStillQuiet();
  }

  async #endIfStillQuiet(): Promise<void> {
    if (this.#isCatchingUp) return;
    const since = this.#idleSince;
    this.#isCatchingUp = true;
    await this.catchUp();
    this.#isCatchingUp = false;
    if (this.#idleSince === since) this.tell({ type: 'quiet' });
  }
}
