import { parseCommand } from '../../claude/install/slash-commands.ts';
import { checkPrompt } from '../../claude/keyboard/prompt-text.ts';
import { mayBlockPrompts } from '../../claude/process/prompt-hooks.ts';
import { type Failure, TandemError } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import { type Pending, pending } from '../../lib/waiting.ts';
import type { SessionEvent, TurnOutcome } from '../../model/events.ts';
import { promptText } from '../../model/prompt.ts';
import type { Session } from '../../session/session.ts';
import type { Request } from '../../session/turn/turn.ts';
import type { Delivery } from '../protocol.ts';
import type { Presence } from './presence.ts';
import type { Progress } from './progress.ts';

const REASON_LENGTH = 300;

interface Message {
  /** `typed` is in Claude's hands, and a hook of the user's may yet block it. */
  stage: 'queued' | 'typed' | 'taken';
  isCommand: boolean;
  lastNotice?: string;
  report: Pending<Delivery>;
  release(): void;
}

/** Messages whose sender does not stay. Each waits its turn, settles no card, and keeps the session alive. */
export class Outbox {
  readonly #session: Session;
  readonly #presence: Presence;
  readonly #progress: Progress;
  /** By prompt id, until the end of each one's turn. */
  readonly #messages = new Map<string, Message>();

  constructor(session: Session, presence: Presence, progress: Progress) {
    this.#session = session;
    this.#presence = presence;
    this.#progress = progress;
    session.feed.added.on((event) => this.#take(event));
    session.conversation.promptRecorded.on(() => this.#confirm());
    session.turns.changed.on(() => this.#reportIfSafe());
  }

  /** How many have yet to reach Claude. */
  get queued(): number {
    return [...this.#messages.values()].filter(({ stage }) => stage === 'queued').length;
  }

  /** Resolves as soon as Claude has the message or something stands in its way. Fails if Claude did not take it. */
  send(request: Request & { promptId: string }): Promise<Delivery> {
    const { cards, status, turns } = this.#session;
    checkPrompt(request.prompt);
    const report = pending<Delivery>();
    if (status.current.state === 'working' || cards.all.length > 0) report.resolve('queued');
    const isCommand = parseCommand(promptText(request.prompt)) !== undefined;
    this.#messages.set(request.promptId, { stage: 'queued', isCommand, report, release: this.#presence.hold() });
    turns.enqueue(request);
    return report.promise;
  }

  /** The message that began the running turn. */
  get #current(): Message | undefined {
    return this.#messages.get(this.#session.turns.current?.promptIds[0] ?? '');
  }

  #take(event: SessionEvent): void {
    const message = this.#current;
    if (event.type === 'turn-end') this.#end(event.promptId ?? '', event.outcome);
    else if (message?.stage === 'queued') {
      if (event.type === 'user') message.stage = 'typed';
      if (event.type === 'card') message.report.resolve('queued');
    } else if (event.type === 'notice' && message) message.lastNotice = event.text;
    else if (event.type !== 'status' || event.status.thinking) this.#confirm();
  }

  #confirm(): void {
    const message = this.#current;
    if (message?.stage !== 'typed') return;
    message.stage = 'taken';
    message.report.resolve('sent');
  }

  /** Claude records a prompt only with its first output. Where no hook can block it, being at work is proof enough. */
  #reportIfSafe(): void {
    const { spec, supervisor, turns } = this.#session;
    const { claude } = supervisor;
    if (this.#current?.stage !== 'typed' || turns.phase !== 'working' || !claude) return;
    if (!mayBlockPrompts(spec, claude.env)) this.#current.report.resolve('sent');
  }

  #end(promptId: string, outcome: TurnOutcome): void {
    const message = this.#messages.get(promptId);
    if (!message) return;
    this.#messages.delete(promptId);
    message.release();
    const failure = whyNotSent(message, outcome);
    const error = failure && new TandemError(failure.code, `The message was not sent. ${failure.message}`);
    // To the session, a prompt that was blocked is a turn like any other.
    this.#progress.problem ??= error?.message;
    if (error) message.report.reject(error);
    else message.report.resolve('sent');
  }
}

function whyNotSent({ stage, isCommand, lastNotice }: Message, outcome: TurnOutcome): Failure | undefined {
  if (stage === 'taken') return undefined;
  if ('error' in outcome) return outcome.error;
  if (outcome.stopReason === 'cancelled') return { code: 'unavailable', message: 'The turn was cancelled.' };
  if (isCommand || outcome.stopReason !== 'end_turn') return undefined;
  return { code: 'claude-failed', message: oneLine(lastNotice ?? 'Claude Code did not take it.', REASON_LENGTH) };
}
