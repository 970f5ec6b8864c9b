import { randomUUID } from 'node:crypto';
import { hasCode, TandemError } from '../../lib/errors.ts';
import { type Pending, pending } from '../../lib/waiting.ts';
import type { Card, Reply } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import { isOnItsWay, type Message } from '../../model/messages.ts';
import { lostWithHost, type RewindOutcome, type StopReason } from '../../model/outcomes.ts';
import type { Prompt } from '../../model/prompt.ts';
import type { Choices, SessionStatus, SlashCommand, TerminalSize, View } from '../../model/session.ts';
import { hostLost } from '../channel.ts';
import type { Delivery, FeedPosition, LiveSession, Snapshot, TerminalEnd } from '../protocol.ts';
import type { HostChannel } from './connect.ts';

/** The next event waits for a returned promise, so a slow consumer falls behind instead of filling memory. */
export type EventHandler = (event: SessionEvent) => void | Promise<void>;

export interface TerminalListener {
  output(data: string): void;
  exit(ending: TerminalEnd): void;
}

const MISSED: SessionEvent = {
  type: 'notice',
  level: 'warning',
  text: 'This view fell too far behind and skipped some output. Load the session again to see all of it.',
};

/** One connection to a live session: `replay` gives the past, then `follow` the rest, with no gap and no repeat. */
export class Viewer {
  readonly id: string;
  /** As of the last event handled. */
  status: SessionStatus;
  /** As of the last event handled. Unset until a Claude with the mod has listed them. */
  commands: SlashCommand[] | undefined;
  readonly #host: HostChannel;
  readonly #snapshot: Snapshot;
  readonly #turns = new Map<string, Pending<StopReason>>();
  readonly #onTheirWay = new Map<string, Message>();
  #hasHungUp = false;
  #next: number;
  #terminal: TerminalListener | undefined;

  constructor(host: HostChannel, snapshot: Snapshot) {
    this.id = snapshot.viewerId;
    this.status = snapshot.status;
    this.commands = snapshot.commands;
    for (const message of snapshot.messages) this.#note(message);
    this.#host = host;
    this.#snapshot = snapshot;
    this.#next = snapshot.position.next;
    host.serve({
      terminalOutput: ({ data }) => this.#terminal?.output(data) ?? null,
      terminalExit: (ending) => this.#terminal?.exit(ending) ?? null,
    });
  }

  /** Resolves when the connection has gone, for whatever reason. */
  get closed(): Promise<void> {
    return this.#host.closed;
  }

  /** Just past the event being handled. Give it to a later viewer's `follow` to go on from there. */
  get position(): FeedPosition {
    return { feedId: this.#snapshot.position.feedId, next: this.#next };
  }

  /** The cards that were open at joining. */
  get cardsAtJoin(): Card[] {
    return this.#snapshot.cards;
  }

  /** What the session had when it last ran and has no longer. A replay has them too. */
  get losses(): string[] {
    return this.#snapshot.losses;
  }

  get messagesAtJoin(): Message[] {
    return this.#snapshot.messages;
  }

  /** The conversation up to the moment of joining, without its open cards and the messages on their way. */
  async replay(handle: EventHandler): Promise<void> {
    const { history, position, status, messages } = this.#snapshot;
    const { transcripts, ...mark } = history;
    const live = { ...mark, feedId: position.feedId, messages, events: this.#between(mark.next, position.next) };
    const { replaySession } = await import('../../store/replay.ts');
    for await (const event of replaySession({ id: status.id, cwd: status.cwd, transcripts, live })) await handle(event);
  }

  /** Whether `follow` can go on from this position, which it cannot once another host has taken over. */
  canResume({ feedId, next }: FeedPosition): boolean {
    return feedId === this.#snapshot.position.feedId && next <= this.#snapshot.position.next;
  }

  /** The open cards, then each new event; or with `from`, each event since then. Resolves when the connection ends. */
  async follow(handle: EventHandler, from?: FeedPosition): Promise<void> {
    try {
      if (from) this.#next = from.next;
      else for (const card of this.#snapshot.cards) await handle({ type: 'card', card });
      for (;;) {
        const { first, events } = await this.#host.call('read', { from: this.#next });
        if (first > this.#next) await handle(MISSED);
        for (const [index, event] of events.entries()) {
          this.#next = first + index + 1;
          await this.#dispatch(event, handle);
        }
      }
    } catch (error) {
      if (!hasCode(error, 'host-lost')) throw error;
      // A host that ends in order says what came of each message first.
      for (const message of this.#hasHungUp ? [] : this.#onTheirWay.values())
        await handle({ type: 'message', message: lostWithHost(message) });
    } finally {
      this.#host.close();
      for (const turn of this.#turns.values()) turn.reject(hostLost());
    }
  }

  /** Runs a turn after any that are queued. Settles once `follow` has handled all of its events. */
  async prompt(prompt: Prompt): Promise<StopReason> {
    const id = randomUUID();
    const { ended } = await this.#expectTurns([id], this.#host.call('prompt', { id, prompt }));
    return ended;
  }

  /** Hands the session a message that waits its turn and settles no card. Its `turn-end` names `id`. */
  send(prompt: Prompt, id: string = randomUUID()): Promise<Delivery> {
    return this.#host.call('send', { id, prompt });
  }

  /** The session as it is now, which is ahead of the events that `follow` has yet to handle. */
  describe(): Promise<LiveSession> {
    return this.#host.call('describe');
  }

  /** Whether a `prompt` of this viewer's will report how this turn ends. */
  awaits(messageIds: string[]): boolean {
    return messageIds.some((id) => this.#turns.has(id));
  }

  /** Joins the running turn without interrupting it, or begins one. */
  steer(prompt: Prompt, id: string = randomUUID()): Promise<'injected' | 'startedNewTurn'> {
    return this.#host.call('steer', { id, prompt });
  }

  /** Stops the running turn and drops the queued ones. Each ends as `cancelled`. */
  cancel(): void {
    this.#host.notify('cancel');
  }

  /** Stops one of the status's `background` tasks, and nothing else. Fails with `not-found` if it has ended. */
  async stopTask(id: string): Promise<void> {
    await this.#host.call('stopTask', { id });
  }

  rewind(recordId: string): Promise<RewindOutcome> {
    return this.#host.call('rewind', { recordId });
  }

  choose(choices: Choices): Promise<SessionStatus> {
    return this.#host.call('choose', choices);
  }

  /** Resolves with the outcome. Fails with `already-answered` if the card has closed, or `invalid-input`. */
  reply(cardId: string, reply: Reply): Promise<string> {
    return this.#host.call('reply', { cardId, reply });
  }

  /** If the reply wins, each prompt has a turn ahead of all that is queued. `ended` settles as the last one does. */
  replyAndGoOn(cardId: string, reply: Reply, prompts: Prompt[]): Promise<{ ended: Promise<StopReason> }> {
    const next = prompts.map((prompt) => ({ id: randomUUID(), prompt }));
    return this.#expectTurns(
      next.map(({ id }) => id),
      this.#host.call('reply', { cardId, reply, next }),
    );
  }

  relistCommands(): void {
    this.#host.notify('relistCommands');
  }

  abstain(cardId: string): void {
    this.#host.notify('abstain', { cardId });
  }

  setView(view: View): void {
    this.#host.notify('setView', { view });
  }

  keepAlive(): void {
    this.#host.notify('keepAlive');
  }

  askOnCards(): void {
    this.#host.notify('askOnCards');
  }

  notifyWith(command: string): void {
    this.#host.notify('notifyWith', { command });
  }

  /** Shows Claude's own interface: first what redraws the present screen, then its live output. */
  async openTerminal(size: TerminalSize, listener: TerminalListener): Promise<void> {
    this.#terminal = listener;
    await this.#host.call('openTerminal', size);
  }

  closeTerminal(): void {
    this.#terminal = undefined;
    this.#host.notify('closeTerminal');
  }

  /** Resolves once the host has taken all that was told to it, and all that it sent before that has come. */
  async roundTrip(): Promise<void> {
    await this.#host.call('describe');
  }

  type(data: string): void {
    this.#host.notify('terminalInput', { data });
  }

  resize(size: TerminalSize): void {
    this.#host.notify('terminalResize', size);
  }

  /** Says goodbye. The session ends with its last viewer, unless it is kept alive. */
  leave(): Promise<void> {
    this.#host.notify('leave');
    return this.drop();
  }

  /** Hangs up without a goodbye, as a page does that went to sleep. */
  drop(): Promise<void> {
    this.#hasHungUp = true;
    this.#host.close();
    return this.closed;
  }

  async #expectTurns(ids: string[], taken: Promise<unknown>): Promise<{ ended: Promise<StopReason> }> {
    const turns = ids.map((id) => ({ id, turn: pending<StopReason>() }));
    const forget = (): unknown => ids.map((id) => this.#turns.delete(id));
    for (const { id, turn } of turns) this.#turns.set(id, turn);
    const ended = Promise.all(turns.map(({ turn }) => turn.promise)).then((reasons) => reasons.at(-1) ?? 'end_turn');
    ended.then(forget, forget);
    try {
      await taken;
    } catch (error) {
      forget();
      throw error;
    }
    return { ended };
  }

  async *#between(from: number, to: number): AsyncGenerator<SessionEvent> {
    for (let next = from; next < to; ) {
      const { first, events } = await this.#host.call('read', { from: next });
      if (first > next) yield MISSED;
      yield* events.slice(0, Math.max(0, to - first));
      next = first + events.length;
    }
  }

  #note(message: Message): void {
    if (isOnItsWay(message)) this.#onTheirWay.set(message.id, message);
    else this.#onTheirWay.delete(message.id);
  }

  async #dispatch(event: SessionEvent, handle: EventHandler): Promise<void> {
    if (event.type === 'status') this.status = event.status;
    if (event.type === 'commands') this.commands = event.commands;
    if (event.type === 'message') this.#note(event.message);
    await handle(event);
    if (event.type !== 'turn-end') return;
    const { outcome, messageIds } = event;
    for (const turn of messageIds.map((id) => this.#turns.get(id))) {
      if ('error' in outcome) turn?.reject(new TandemError(outcome.error.code, outcome.error.message));
      else turn?.resolve(outcome.stopReason);
    }
  }
}
