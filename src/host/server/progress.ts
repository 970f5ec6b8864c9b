import { type Failure, messageOf } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import { Emitter } from '../../lib/waiting.ts';
import { cardSummary } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import { isLost, isOnItsWay } from '../../model/messages.ts';
import { type Activity, cutOff, type LastTurn, problemOfTurn } from '../../model/outcomes.ts';
import { pendingWork } from '../../model/session.ts';
import type { Session } from '../../session/session.ts';
import type { RecordKeeper, SessionRecord } from '../../store/session-record.ts';

const ABOUT_LENGTH = 120;

type Parts = Pick<Session, 'cards' | 'eventLog' | 'messages' | 'status' | 'turns'>;

/** How the session's work stands, for those who ask now and then, and in its record for those who ask too late. */
export class Progress {
  updatedAt = Date.now();
  readonly #session: Parts;
  readonly #record: RecordKeeper;
  /** Comes after each burst of events, so that the instant between two queued turns does not pass for rest. */
  readonly #changed = new Emitter();
  #turnsEnded = 0;
  #lastPrompt = '';
  #lastReply = { messageId: '', text: '' };
  #cutOff: SessionRecord['work'];
  #hasWarned = false;

  constructor(session: Parts, record: RecordKeeper) {
    this.#session = session;
    this.#record = record;
    session.eventLog.added.on((event) => this.#take(event));
  }

  get lastTurn(): LastTurn | undefined {
    return this.#record.current.lastTurn;
  }

  /** What a session that waits has asked: on its first card, or else in the last question of its reply. */
  get asks(): string | undefined {
    const { cards, status } = this.#session;
    if (status.current.state !== 'waiting') return undefined;
    const { text } = this.#lastReply;
    const asked = cards.all[0]
      ? cardSummary(cards.all[0])
      : (text.split('\n').findLast((line) => /[?？]/.test(line)) ?? text);
    return oneLine(asked, ABOUT_LENGTH);
  }

  /** The host is ending, and nobody has asked it to. Gives the error of what that cuts off, if anything. */
  noteCutOff(): Failure | undefined {
    const activity = this.#activity;
    this.#cutOff = activity && { activity, messages: [], isTold: this.#session.turns.current !== undefined };
    return activity && cutOff(activity);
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

  get #activity(): Activity | undefined {
    const { cards, turns, status, messages } = this.#session;
    const [card] = cards.all;
    const [waiting] = messages.all.filter(isOnItsWay);
    const pending = pendingWork(status.current).join('; ');
    const activity = (type: Activity['type'], about: string): Activity => ({
      type,
      about: oneLine(about, ABOUT_LENGTH),
    });
    if (card) return activity('asking', cardSummary(card));
    if (turns.current || waiting) return activity('working', this.#lastPrompt || (waiting?.text ?? ''));
    return pending ? activity('pending', pending) : undefined;
  }

  #take(event: SessionEvent): void {
    const { messages } = this.#session;
    let { lastTurn } = this;
    this.updatedAt = Date.now();
    if (event.type === 'text') {
      const { messageId, text } = this.#lastReply;
      this.#lastReply = { messageId: event.messageId, text: (messageId === event.messageId ? text : '') + event.text };
    }
    if (event.type === 'user') this.#lastPrompt = event.text;
    else if (event.type === 'turn-end') {
      const turn = {
        outcome: event.outcome,
        unsent: event.messageIds.flatMap((id) => messages.get(id) ?? []).filter(isLost),
      };
      lastTurn = problemOfTurn(turn) ? turn : undefined;
      this.#lastPrompt = '';
      this.#turnsEnded++;
    } else if (!['status', 'message', 'card'].includes(event.type)) return;
    const activity = this.#activity;
    // This is before a sender hears that the session has its message.
    this.#store({
      lastTurn,
      work: this.#cutOff ?? (activity && { activity, messages: messages.all.filter(isOnItsWay) }),
    });
    queueMicrotask(() => this.#changed.emit());
  }

  #store(change: Partial<SessionRecord>): void {
    const { status, eventLog } = this.#session;
    try {
      this.#record.save({ ...change, name: change.work ? status.current.name : this.#record.current.name });
    } catch (error) {
      if (!this.#hasWarned)
        queueMicrotask(() =>
          eventLog.notice('warning', `${messageOf(error)} Until then a crash would lose what is queued.`),
        );
      this.#hasWarned = true;
    }
  }
}
