import { log } from '../../lib/log.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { SessionEvent } from '../../model/events.ts';
import { isLost } from '../../model/messages.ts';
import { describeLoss, HOST_DIED, problemOf } from '../../model/outcomes.ts';
import type { Session } from '../../session/session.ts';
import { lastProblem, storeLastProblem } from '../../store/last-turn.ts';

/** How the session's work stands, for those who ask now and then and do not follow its events. */
export class Progress {
  updatedAt = Date.now();
  /** Why the last turn did not finish, if it did not. */
  problem: string | undefined;
  readonly #session: Pick<Session, 'cards' | 'eventLog' | 'messages' | 'status'>;
  /** Comes after each burst of events, so that the instant between two queued turns does not pass for rest. */
  readonly #changed = new Emitter();
  #stored: string | undefined;
  #turnsEnded = 0;

  constructor(session: Pick<Session, 'cards' | 'eventLog' | 'messages' | 'status'>) {
    this.#session = session;
    this.problem = this.#stored = lastProblem(session.status.current.id);
    session.eventLog.added.on((event) => this.#take(event));
  }

  /** Resolves once the session is idle or needs a person, which may be at once. */
  async settled(signal: AbortSignal): Promise<void> {
    await this.#changed.until(() => this.#session.status.current.state !== 'working', { signal });
  }

  /** Resolves once no turn runs, or at the end of the one that does. */
  async turnOver(signal: AbortSignal): Promise<void> {
    const ended = this.#turnsEnded;
    await this.#changed.until(() => !this.#isBusy || this.#turnsEnded > ended, { signal });
  }

  get #isBusy(): boolean {
    return this.#session.status.current.state === 'working' || this.#session.cards.all.length > 0;
  }

  #take(event: SessionEvent): void {
    this.updatedAt = Date.now();
    if (event.type === 'turn-end') {
      // To Claude, a prompt that was blocked is a turn like any other.
      const lost = event.messageIds.flatMap((id) => this.#session.messages.get(id) ?? []).find(isLost);
      this.problem = problemOf(event.outcome) ?? (lost && describeLoss(lost));
      this.#turnsEnded++;
    } else if (event.type !== 'status') return;
    queueMicrotask(() => {
      // What is stored while a turn runs is what remains if this process is killed.
      this.#store(this.#isBusy ? HOST_DIED.message : this.problem);
      this.#changed.emit();
    });
  }

  #store(problem: string | undefined): void {
    if (problem === this.#stored) return;
    this.#stored = problem;
    try {
      storeLastProblem(this.#session.status.current.id, problem);
    } catch (error) {
      log.error('could not store how the turn stands', error);
    }
  }
}
