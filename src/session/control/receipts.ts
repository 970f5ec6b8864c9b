import { mayBlockPrompts } from '../../claude/process/users-hooks.ts';
import { TandemError } from '../../lib/errors.ts';
import { type Pending, pending } from '../../lib/waiting.ts';
import type { SessionEvent, TurnOutcome } from '../../model/events.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { EventLog } from '../state/event-log.ts';
import type { Request } from '../turn/turn.ts';
import type { Turns } from '../turn/turns.ts';
import type { ClaudeRunner } from './claude-runner.ts';

/** A sender asks only about its last few messages. */
const REMEMBERED = 200;

const STOPPED = 'Stopped before Claude took it up.';
const IGNORED = 'Claude Code did not take it.';

const OUTPUTS: SessionEvent['type'][] = ['text', 'thought', 'tool'];
const COMMAND_OUTPUTS: SessionEvent['type'][] = [...OUTPUTS, 'card', 'compaction'];

interface Uses {
  spec: SessionSpec;
  eventLog: EventLog;
  conversation: Conversation;
  turns: Turns;
  runner: ClaudeRunner;
}

/** Tells the sender of a message with an id whether Claude has it, or never will. */
export class Receipts {
  readonly #uses: Uses;
  readonly #byId = new Map<string, Pending<void>>();
  /** Those that go nowhere if this turn ends before they are shown. */
  #unsent = new Set<string | undefined>();
  /** Those in Claude's input box or queue, oldest first. Other senders' have no id. */
  #unrecorded: (string | undefined)[] = [];
  /** The one that began this turn, until Claude has made something of it. */
  #unanswered: string | undefined;
  /** That one is a command, which may leave no record, and Claude Code has not warned that it is unknown or blocked. */
  #mayLeaveNoRecord = false;

  constructor(uses: Uses) {
    const { eventLog, conversation, turns } = uses;
    this.#uses = uses;
    turns.due.on(({ request }) => {
      this.endWithTurn(request);
      this.#unanswered = request.messageId;
    });
    conversation.shown.on(({ messageId, isEchoed }) => {
      this.#unsent.delete(messageId);
      if (isEchoed) this.#unrecorded.push(messageId);
      else this.#take(messageId);
      this.#mayLeaveNoRecord = !!turns.current?.isCommand;
    });
    turns.changed.on(() => this.takeIfAtWork());
    conversation.promptRecorded.on(() => this.#take(this.#unrecorded.shift()));
    conversation.markers.on(({ type }) => type === 'interrupted' && this.#answered());
    eventLog.added.on((event) => this.#see(event));
  }

  expect({ messageId }: Request): void {
    if (messageId === undefined) return;
    const receipt = pending();
    receipt.promise.catch(() => undefined);
    this.#byId.set(messageId, receipt);
    for (const old of [...this.#byId.keys()].slice(0, -REMEMBERED)) this.#byId.delete(old);
  }

  /** Resolves once Claude has the message, and rejects with the reason if it never will. */
  of(messageId: string): Promise<void> {
    return this.#byId.get(messageId)?.promise ?? Promise.reject(new TandemError('not-found', 'No such message came.'));
  }

  endWithTurn({ messageId }: Request): void {
    this.#unsent.add(messageId);
  }

  giveBack(messageId: string | undefined, reason = STOPPED): void {
    this.#byId.get(messageId ?? '')?.reject(new TandemError('unavailable', reason));
  }

  /** Call once the transcript has been read to the turn's end. */
  endTurn(outcome: TurnOutcome): void {
    const { eventLog, runner } = this.#uses;
    const error = 'error' in outcome ? outcome.error : undefined;
    const wasStopped = 'stopReason' in outcome && outcome.stopReason === 'cancelled';
    const hasClaudeGone = error && (error.code === 'host-lost' || runner.claude?.terminal.gone.aborted !== false);
    const reason = wasStopped ? STOPPED : (error?.message ?? IGNORED);

    // Claude Code takes a prompt back that is stopped before any reply, and records none that a hook has blocked.
    const opening = this.#unanswered;
    const lacksRecord = this.#unrecorded.includes(opening) && !this.#mayLeaveNoRecord;
    const isUndone = !this.#unsent.has(opening) && (wasStopped || lacksRecord);
    const lost = new Set([...(isUndone ? [opening] : []), ...(wasStopped || hasClaudeGone ? this.#unrecorded : [])]);
    for (const messageId of lost) if (messageId) eventLog.add({ type: 'message-returned', messageId, reason });
    for (const messageId of [...lost, ...this.#unsent]) this.giveBack(messageId, reason);
    for (const messageId of this.#unrecorded) this.#take(messageId);
    this.#unsent = new Set();
    this.#unrecorded = [];
    this.#unanswered = undefined;
  }

  /** The record can be as late as the first output. Where no hook can block a prompt, being at work is proof enough. */
  takeIfAtWork(): void {
    const { spec, runner, turns } = this.#uses;
    const opening = this.#unanswered;
    if (!opening || turns.phase !== 'working' || this.#unsent.has(opening) || !runner.claude) return;
    // Claude is also busy for a moment with a command that it does not know.
    if (!turns.current?.isCommand && !mayBlockPrompts(spec, runner.claude.env)) this.#take(opening);
  }

  #see(event: SessionEvent): void {
    const outputs = this.#uses.turns.current?.isCommand ? COMMAND_OUTPUTS : OUTPUTS;
    if (outputs.includes(event.type)) this.#answered();
    else if (event.type === 'notice' && event.level !== 'info') this.#mayLeaveNoRecord = false;
  }

  #answered(): void {
    const messageId = this.#unanswered;
    // What comes before the message has gone in is the last turn's.
    if (messageId === undefined || this.#unsent.has(messageId)) return;
    this.#take(messageId);
    this.#unrecorded = this.#unrecorded.map((other) => (other === messageId ? undefined : other));
    this.#unanswered = undefined;
  }

  #take(messageId: string | undefined): void {
    this.#byId.get(messageId ?? '')?.resolve();
  }
}
