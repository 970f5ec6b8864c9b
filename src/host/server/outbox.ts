import { setImmediate } from 'node:timers/promises';
import { checkPrompt } from '../../claude/keyboard/prompt-text.ts';
import { failureOf, TandemError } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import { promptText } from '../../model/prompt.ts';
import type { Session } from '../../session/session.ts';
import type { Request } from '../../session/turn/turn.ts';
import type { Delivery } from '../protocol.ts';
import type { Presence } from './presence.ts';
import type { Progress } from './progress.ts';

const NOTICE_LENGTH = 300;

/** Messages whose sender does not stay. Each waits its turn, settles no card, and keeps the session alive. */
export class Outbox {
  readonly #session: Session;
  readonly #presence: Presence;
  readonly #progress: Progress;
  /** By prompt id, until the end of each one's turn. */
  readonly #holds = new Map<string | undefined, () => void>();
  readonly #queued = new Set<string | undefined>();
  /** What Claude Code has said since the last message went in, which is how it tells that a hook blocked that. */
  #notice = '';

  constructor(session: Session, presence: Presence, progress: Progress) {
    this.#session = session;
    this.#presence = presence;
    this.#progress = progress;
    session.conversation.shown.on(({ messageId }) => {
      this.#queued.delete(messageId);
      this.#notice = '';
    });
    session.eventLog.added.on((event) => {
      if (event.type === 'notice') this.#notice = oneLine(event.text, NOTICE_LENGTH);
      if (event.type !== 'turn-end') return;
      this.#holds.get(event.promptId)?.();
      this.#holds.delete(event.promptId);
      this.#queued.delete(event.promptId);
    });
  }

  /** How many have yet to reach Claude. */
  get queued(): number {
    return this.#queued.size;
  }

  /** Resolves as soon as Claude has the message or something stands in its way. Fails if Claude did not take it. */
  async send(given: Request & { promptId: string }): Promise<Delivery> {
    const { cards, conversation, receipts, status, turns } = this.#session;
    const { promptId } = given;
    const request = { ...given, messageId: promptId };
    checkPrompt(request.prompt);
    const isBehindTurn = status.current.state === 'working';
    this.#holds.set(promptId, this.#presence.hold());
    this.#queued.add(promptId);
    receipts.expect(request);
    const taken = receipts.of(promptId).catch((error: unknown) => this.#notSent(error));
    turns.enqueue(request);

    const reported = new AbortController();
    const held = cards.changed.until(() => isBehindTurn || cards.all.length > 0, { signal: reported.signal });
    // The card that a command opens is also its receipt, which must win.
    const deliveries = [taken.then((): Delivery => 'sent'), held.then(() => setImmediate<Delivery>('queued'))];
    const delivery = await Promise.race(deliveries).finally(() => reported.abort());
    // Its sender has gone by then, and nothing else would tell that it ever was.
    taken.catch(() => {
      const words = oneLine(promptText(request.prompt), NOTICE_LENGTH);
      conversation.notice('warning', `A queued message was not sent: ${words}`);
    });
    return delivery;
  }

  #notSent(error: unknown): never {
    const { code, message } = failureOf(error);
    // To the session, a prompt that was blocked is a turn like any other.
    const wasBlocked = this.#progress.problem === undefined;
    const problem = `The message was not sent. ${(wasBlocked && this.#notice) || message}`;
    if (wasBlocked) this.#progress.problem = problem;
    throw new TandemError(code, problem);
  }
}
