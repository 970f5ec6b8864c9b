import { spawn } from 'node:child_process';
import type { Lifetime } from '../../lib/lifetime.ts';
import { log } from '../../lib/log.ts';
import { signalProcess } from '../../lib/processes.ts';
import { oneLine } from '../../lib/text.ts';
import { Debounce, Emitter } from '../../lib/waiting.ts';
import { type Card, cardSummary } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { TurnOutcome } from '../../model/outcomes.ts';
import type { SessionStatus } from '../../model/session.ts';
import type { EventLog } from './event-log.ts';

/** Someone who is watching answers sooner than this. */
const WAITED_MS = 10_000;
/** After this much work without a word from the user, they have probably turned to something else. */
const LONG_TURN_MS = 30_000;
/** About what a lock screen shows. */
const MESSAGE_LENGTH = 200;

type Trigger = { message: string } & (
  | { event: 'card'; card: Pick<Card, 'id' | 'kind' | 'title'> }
  | { event: 'question' }
  | { event: 'turn-end'; outcome: string; seconds: number }
);

/** What the command reads on stdin. docs/reference/notifications.md describes it. */
export type Notification = Trigger & { version: 1; sessionId: string; title: string; cwd: string };

export interface NotifierOptions {
  command: string;
  eventLog: EventLog;
  lifetime: Lifetime;
  /** For a session that is under way. */
  present?: { status: SessionStatus; cards: Card[] };
}

/** Ample for a push over a slow network. */
const COMMAND_TIMEOUT_MS = 30_000;
/** A session often ends right after its last turn, and that notification should still get out. */
const END_GRACE_MS = 2000;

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

  #tell(trigger: Trigger): void {
    if (!this.#status) return;
    const { id, title, cwd } = this.#status;
    const message = oneLine(trigger.message, MESSAGE_LENGTH);
    this.#notify({ version: 1, ...trigger, message, sessionId: id, title, cwd });
  }
}

/** Runs a `--notify` command, each time in a process group of its own, so that all it has started can be ended with it. */
class NotifyCommand {
  readonly #command: string;
  readonly #running = new Set<() => void>();
  readonly #finished = new Emitter();

  constructor(command: string) {
    this.#command = command;
  }

  run(notification: { cwd: string }): void {
    try {
      this.#spawn(notification);
    } catch (error) {
      log.error('the notify command did not start', error);
    }
  }

  async stop(): Promise<void> {
    await this.#finished.until(() => this.#running.size === 0, { timeoutMs: END_GRACE_MS });
    for (const kill of this.#running) kill();
  }

  #spawn(notification: { cwd: string }): void {
    const child = spawn('/bin/sh', ['-c', this.#command], { cwd: notification.cwd, detached: true });
    child.on('error', (error) => log.error('the notify command did not start', error));
    const { pid } = child;
    if (pid === undefined) return;
    const kill = (): void => {
      signalProcess(-pid, 'SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const timer = setTimeout(kill, COMMAND_TIMEOUT_MS);
    this.#running.add(kill);
    child.stdin.on('error', () => undefined).end(`${JSON.stringify(notification)}\n`);
    child.stdout.resume();
    child.stderr.on('data', (data) => log.text('the notify command said', () => String(data)));
    // Unlike `exit`, this also waits for what the command left running in the background.
    child.on('close', (code, signal) => {
      if (code !== 0) log.info(`the notify command ended with ${signal ?? `exit code ${code}`}`);
      clearTimeout(timer);
      this.#running.delete(kill);
      this.#finished.emit();
    });
  }
}
