import { isDeepStrictEqual } from 'node:util';
import type { Sight } from '../../claude/screen/observation.ts';
import { failureOf } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { TurnOutcome } from '../../model/events.ts';
import type { Prompt } from '../../model/prompt.ts';
import type { Feed } from '../state/event-log.ts';
import { advance, patience, type Signal, type Turn } from './turn-state.ts';

export interface Request {
  prompt: Prompt;
  promptId?: string;
  viewerId?: string;
}

/** Runs the turn state machine, and the queue of prompts that wait for it. */
export class Turns {
  /** The phase has changed. */
  readonly changed = new Emitter();
  readonly beginning = new Emitter();
  /** Comes before the `turn-end` event, so that listeners can close what is still open. */
  readonly ending = new Emitter<TurnOutcome>();
  readonly #feed: Feed;
  readonly #deliver: (request: Request, signal: AbortSignal) => Promise<void>;
  #turn: Turn = { phase: 'idle' };
  #queue: Request[] = [];
  /** The prompts that end with this turn. */
  #promptIds: string[] = [];
  #life = new AbortController();
  #idleSince: number | undefined;

  constructor(feed: Feed, deliver: (request: Request, signal: AbortSignal) => Promise<void>) {
    this.#feed = feed;
    this.#deliver = deliver;
  }

  get current(): Turn {
    return this.#turn;
  }

  get phase(): Turn['phase'] {
    return this.#turn.phase;
  }

  /** Aborts with the reason `cancelled` or `ended`, whichever this turn is first. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  enqueue(request: Request): void {
    this.#queue.push(request);
    this.#startNext();
  }

  /** Makes a prompt part of the running turn. */
  join({ promptId }: Request): void {
    if (promptId) this.#promptIds.push(promptId);
  }

  /** Drops the waiting prompts. They end with the turn, so that none of its events follows their responses. */
  dropQueue(): void {
    for (const request of this.#queue.splice(0)) this.join(request);
  }

  tell(signal: Signal): void {
    const before = this.#turn;
    const step = advance(before, signal);
    if (signal.type === 'progress') this.#idleSince = undefined;
    if (isDeepStrictEqual(step, before)) return;
    log.info(`turn: ${before.phase} + ${signal.type} = ${step.phase}`);
    this.#idleSince = undefined;
    if (step.phase === 'ended') this.#end(step.outcome);
    else this.#enter(step);
  }

  #enter(step: Turn): void {
    const begins = this.phase === 'idle';
    this.#turn = step;
    if (begins) {
      this.#life = new AbortController();
      this.beginning.emit();
    }
    if (step.phase === 'cancelling') this.#life.abort('cancelled');
    this.changed.emit();
  }

  /** Takes each look at Claude. Only looks that were really taken count, so a stalled host ends nothing. */
  observe(sight: Sight, isOccupied: boolean): void {
    if (sight.activity === 'busy') this.tell({ type: 'busy' });
    const needed = isOccupied ? undefined : patience(this.#turn, sight);
    const now = performance.now();
    this.#idleSince = needed === undefined ? undefined : (this.#idleSince ?? now);
    if (needed !== undefined && now - (this.#idleSince ?? now) >= needed) this.tell({ type: 'quiet' });
  }

  #end(outcome: TurnOutcome): void {
    this.#turn = { phase: 'idle' };
    this.#life.abort('ended');
    const promptIds = this.#promptIds.splice(0);
    this.ending.emit(outcome);
    this.changed.emit();
    if (promptIds.length === 0) this.#feed.add({ type: 'turn-end', outcome });
    for (const promptId of promptIds) this.#feed.add({ type: 'turn-end', outcome, promptId });
    this.#startNext();
  }

  #startNext(): void {
    const request = this.phase === 'idle' ? this.#queue.shift() : undefined;
    if (!request) return;
    this.join(request);
    this.tell({ type: 'deliver' });
    const life = this.#life;
    this.#deliver(request, life.signal).catch((error: unknown) => {
      log.info(`a prompt was not delivered: ${failureOf(error).code}`);
      if (life === this.#life) this.tell({ type: 'abort', outcome: { error: failureOf(error) } });
    });
  }
}
