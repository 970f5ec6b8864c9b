import { isDeepStrictEqual } from 'node:util';
import type { Observation } from '../../claude/screen/observation.ts';
import { log } from '../../lib/log.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { TurnOutcome } from '../../model/events.ts';
import type { EventLog } from '../state/event-log.ts';
import { type Request, Turn } from './turn.ts';
import { advance, patience, type Signal, type TurnState } from './turn-state.ts';

const IDLE: TurnState = { phase: 'idle' };

/** Runs the turn state machine, and the queue of prompts that wait for it. */
export class Turns {
  /** The phase has changed. */
  readonly changed = new Emitter();
  readonly beginning = new Emitter();
  /** A queued prompt's turn has come, and it has to be taken to Claude. */
  readonly due = new Emitter<{ request: Request; turn: Turn }>();
  /** Comes before the `turn-end` event, so that listeners can close what is still open. */
  readonly ending = new Emitter<TurnOutcome>();
  readonly #eventLog: EventLog;
  readonly #queue: Request[] = [];
  #current: Turn | undefined;

  constructor(eventLog: EventLog) {
    this.#eventLog = eventLog;
  }

  get current(): Turn | undefined {
    return this.#current;
  }

  get phase(): TurnState['phase'] {
    return (this.#current?.state ?? IDLE).phase;
  }

  enqueue(request: Request): void {
    this.#queue.push(request);
    this.#startNext();
  }

  /** Puts a prompt straight after the running turn, whose own prompt is then answered only at the end of both. */
  followUp(request: Request): void {
    this.#queue.unshift({ ...request, promptId: this.#current?.promptIds.shift() });
  }

  /** Makes a prompt part of the running turn. */
  join({ promptId }: Request): void {
    if (promptId) this.#current?.promptIds.push(promptId);
  }

  /** Drops the waiting prompts. They end with the turn, so that none of its events follows their responses. */
  dropQueue(): Request[] {
    for (const request of this.#queue) this.join(request);
    return this.#queue.splice(0);
  }

  tell(signal: Signal): void {
    const turn = this.#current;
    const before = turn?.state ?? IDLE;
    const step = advance(before, signal);
    const hasMoved = !isDeepStrictEqual(step, before);
    if (turn && (hasMoved || signal.type === 'progress')) turn.idleSince = undefined;
    if (!hasMoved) return;
    log.info(`turn: ${before.phase} + ${signal.type} = ${step.phase}`);
    if (step.phase !== 'ended') this.#enter(step);
    else if (turn) this.#end(turn, step.outcome);
  }

  /** Takes each look at Claude. Only looks that were really taken count, so a stalled host ends nothing. */
  observe(observation: Observation, isOccupied: boolean): void {
    if (observation.activity === 'busy') this.tell({ type: 'busy' });
    const turn = this.#current;
    if (!turn) return;
    const needed = isOccupied ? undefined : patience(turn.state, observation);
    const now = performance.now();
    turn.idleSince = needed === undefined ? undefined : (turn.idleSince ?? now);
    if (needed !== undefined && now - (turn.idleSince ?? now) >= needed) this.tell({ type: 'quiet' });
  }

  #enter(state: TurnState): void {
    const begins = !this.#current;
    const turn = this.#current ?? new Turn(state);
    this.#current = turn;
    turn.state = state;
    if (begins) this.beginning.emit();
    if (state.phase === 'cancelling') turn.abort('cancelled');
    this.changed.emit();
  }

  #end(turn: Turn, outcome: TurnOutcome): void {
    this.#current = undefined;
    turn.abort('ended');
    this.ending.emit(outcome);
    this.changed.emit();
    const end = { type: 'turn-end', outcome, tokens: turn.tokens } as const;
    if (turn.promptIds.length === 0) this.#eventLog.add(end);
    for (const promptId of turn.promptIds) this.#eventLog.add({ ...end, promptId });
    this.#startNext();
  }

  #startNext(): void {
    const request = this.phase === 'idle' ? this.#queue.shift() : undefined;
    if (!request) return;
    this.tell({ type: 'deliver' });
    this.join(request);
    if (this.#current) this.due.emit({ request, turn: this.#current });
  }
}
