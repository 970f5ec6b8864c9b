import { failureOf } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { TurnOutcome } from '../../model/outcomes.ts';
import type { Spent, Tokens } from '../../model/tokens.ts';
import type { EventLog } from '../state/event-log.ts';
import type { Messages, Request } from './messages.ts';

/** From a message, or from work that Claude begins by itself, until the response is due. */
export interface Turn {
  /** The viewers' messages that it is for. */
  readonly messageIds: string[];
  /** Aborts when it is stopped or ends. */
  readonly life: AbortController;
  /** The message that began it, if a viewer's did. */
  readonly opening?: Request;
  /** How many of its messages are on their way to the input box. */
  deliveries: number;
  /** How Claude's last work in it ended. */
  outcome?: TurnOutcome;
  /** Once it has been stopped, this is its outcome, whatever Claude says. */
  stoppedWith?: TurnOutcome;
  tokens?: Tokens;
}

/** Runs one turn at a time, and keeps the queue of messages that wait for theirs. */
export class Turns {
  /** A turn has begun or ended. */
  readonly changed = new Emitter();
  /** A queued message's turn has come, and it has to be taken to Claude. */
  readonly due = new Emitter<{ request: Request; turn: Turn }>();
  /** Comes before the `turn-end` event. */
  readonly ending = new Emitter<TurnOutcome>();
  current: Turn | undefined;
  isClaudeWorking = false;
  readonly #eventLog: EventLog;
  readonly #messages: Messages;
  readonly #spent: () => Spent | undefined;
  readonly #queue: Request[] = [];

  constructor(eventLog: EventLog, messages: Messages, spent: () => Spent | undefined) {
    this.#spent = spent;
    this.#eventLog = eventLog;
    this.#messages = messages;
  }

  enqueue(request: Request): void {
    this.#queue.push(request);
    this.#startNext();
  }

  enqueueFirst(requests: Request[]): void {
    this.#queue.unshift(...requests);
    this.#startNext();
  }

  /** Gives up the waiting messages. They end with the turn, so that none of its events follows their responses. */
  dropQueue(): void {
    this.current?.messageIds.push(...this.#queue.splice(0).map(({ id }) => id));
  }

  /** Keeps the turn open for as long as a message of it is on its way. */
  async deliver(turn: Turn, delivery: () => Promise<void>): Promise<void> {
    turn.deliveries++;
    try {
      await delivery();
    } catch (error) {
      log.info(`a message was not delivered: ${failureOf(error).code}`);
      if (this.current === turn) this.end({ error: failureOf(error) });
    } finally {
      turn.deliveries--;
      this.#settle();
    }
  }

  noteWorkBegan(): void {
    this.isClaudeWorking = true;
    if (this.current) this.current.outcome = undefined;
    else this.#begin();
  }

  noteWorkEnded(outcome: TurnOutcome): void {
    this.isClaudeWorking = false;
    if (this.current) this.current.outcome = outcome;
    this.#settle();
  }

  /** The turn ends like this as soon as Claude is at rest. */
  stop(outcome: TurnOutcome): void {
    if (!this.current) return;
    this.current.stoppedWith ??= outcome;
    this.current.life.abort();
    this.#settle();
  }

  /** Ends the turn now. */
  end(outcome: TurnOutcome): void {
    const turn = this.current;
    if (!turn) return;
    log.info(`turn ended: ${'error' in outcome ? outcome.error.code : outcome.stopReason}`);
    this.ending.emit(outcome);
    this.current = undefined;
    turn.life.abort();
    this.#messages.endTurn(turn.messageIds, outcome);
    if (this.isClaudeWorking) this.#begin();
    else this.changed.emit();
    this.#eventLog.add({
      type: 'turn-end',
      outcome,
      messageIds: turn.messageIds,
      tokens: turn.tokens,
      spent: this.#spent(),
    });
    this.#startNext();
  }

  #settle(): void {
    const turn = this.current;
    const outcome = turn?.stoppedWith ?? (turn?.deliveries === 0 ? turn.outcome : undefined);
    if (outcome && !this.isClaudeWorking) this.end(outcome);
  }

  #begin(opening?: Request): Turn {
    const turn: Turn = { messageIds: opening ? [opening.id] : [], life: new AbortController(), opening, deliveries: 0 };
    this.current = turn;
    this.changed.emit();
    return turn;
  }

  #startNext(): void {
    const request = this.current ? undefined : this.#queue.shift();
    if (request) this.due.emit({ request, turn: this.#begin(request) });
  }
}
