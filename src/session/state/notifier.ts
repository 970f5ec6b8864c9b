import type { Lifetime } from '../../lib/lifetime.ts';
import { oneLine } from '../../lib/text.ts';
import { Debounce } from '../../lib/waiting.ts';
import { type Card, cardSummary } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { TurnOutcome } from '../../model/outcomes.ts';
import type { SessionStatus } from '../../model/session.ts';
import type { EventLog } from './event-log.ts';
import { NotifyCommand } from './notify-command.ts';

/** Someone who is watching answers sooner than this. */
const WAITED_MS = 10_000;
/** After this much work without a word from the user, they have probably turned to something else. */
const LONG_TURN_MS = 30_000;
/** About what a lock screen shows. */
const MESSAGE_LENGTH = 200;

type Occasion = { message: string } & (
  | { event: 'card'; card: Pick<Card, 'id' | 'kind' | 'title'> }
  | { event: 'question' }
  | { event: 'turn-end'; outcome: string; seconds: number }
);

/** What the command reads on stdin. docs/reference/notifications.md describes it. */
export type Notification = Occasion & { version: 1; sessionId: string; title: string; cwd: string };

export interface NotifierOptions {
  command: string;
  eventLog: EventLog;
  lifetime: Lifetime;
  /** For a session that is under way. */
  present?: { status: SessionStatus; cards: Card[] };
}

/** Runs the user's `--notify` command whenever the session needs them. */
export function startNotifier({ command, eventLog, lifetime, present }: NotifierOptions): void {
  const runner = new NotifyCommand(command);
  lifetime.onEnd(() => runner.stop());
  const watcher = new Watcher((notification) => runner.run(notification));
  lifetime.onEnd(() => watcher.stop());
  for (const card of present?.cards ?? []) watcher.see({ type: 'card', card });
  if (present) watcher.see({ type: 'status', status: present.status });
  lifetime.onEnd(eventLog.added.on((event) => watcher.see(event)));
}

/** Decides from a session's events when its user is needed. */
export class Watcher {
  readonly #notify: (notification: Notification) => void;
  readonly #cards = new Map<string, NodeJS.Timeout>();
  readonly #question = new Debounce(() => this.#tell({ event: 'question', message: this.#said.text || 'Your turn.' }));
  #status: SessionStatus | undefined;
  #asksInText = false;
  #workingSince: number | undefined;
  #said = { messageId: '', text: '' };

  constructor(notify: (notification: Notification) => void) {
    this.#notify = notify;
  }

  see(event: SessionEvent): void {
    if (event.type === 'text') this.#hear(event.messageId, event.text);
    else if (event.type === 'user') this.#said = { messageId: '', text: '' };
    else if (event.type === 'card') this.#open(event.card);
    else if (event.type === 'card-closed') this.#close(event.cardId);
    else if (event.type === 'status') this.#change(event.status);
    else if (event.type === 'turn-end') this.#endTurn(event.outcome);

    // Only a change starts the clock, so one question is told once.
    const asksInText = this.#status?.state === 'waiting' && this.#cards.size === 0;
    if (asksInText !== this.#asksInText) this.#question.track(asksInText, WAITED_MS);
    this.#asksInText = asksInText;
  }

  /** Tells of a card or a question once more after the same wait, if it is still open then. */
  repeat(notification: Notification): void {
    if (notification.event === 'question') this.#question.track(true, WAITED_MS);
    else if (notification.event === 'card')
      this.#cards.set(
        notification.card.id,
        setTimeout(() => this.#notify(notification), WAITED_MS),
      );
  }

  stop(): void {
    for (const id of this.#cards.keys()) this.#close(id);
    this.#question.reset();
  }

  #hear(messageId: string, piece: string): void {
    const before = messageId === this.#said.messageId ? this.#said.text : '';
    if (before.length < MESSAGE_LENGTH * 2) this.#said = { messageId, text: before + piece };
  }

  #open(card: Card): void {
    const { id, kind, title } = card;
    this.#close(id);
    const tell = (): void => this.#tell({ event: 'card', card: { id, kind, title }, message: cardSummary(card) });
    this.#cards.set(id, setTimeout(tell, WAITED_MS));
  }

  #close(cardId: string): void {
    clearTimeout(this.#cards.get(cardId));
    this.#cards.delete(cardId);
  }

  #change(status: SessionStatus): void {
    if (status.state === 'working' && this.#status?.state !== 'working') this.#workingSince = Date.now();
    this.#status = status;
  }

  #endTurn(outcome: TurnOutcome): void {
    const took = Date.now() - (this.#workingSince ?? Date.now());
    this.#workingSince = this.#status?.state === 'working' ? Date.now() : undefined;
    // A turn that ends on a question is told as that question, and whoever stopped a turn knows it.
    if (took < LONG_TURN_MS || this.#asksInText) return;
    const ended = { event: 'turn-end', seconds: Math.round(took / 1000) } as const;
    if ('error' in outcome) this.#tell({ ...ended, outcome: 'error', message: outcome.error.message });
    else if (outcome.stopReason !== 'cancelled')
      this.#tell({ ...ended, outcome: outcome.stopReason, message: this.#said.text || 'Claude has finished.' });
  }

  #tell(occasion: Occasion): void {
    if (!this.#status) return;
    const { id, title, cwd } = this.#status;
    const message = oneLine(occasion.message, MESSAGE_LENGTH);
    this.#notify({ version: 1, ...occasion, message, sessionId: id, title, cwd });
  }
}
