import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Viewer } from '../../host/client/viewer.ts';
import { messageOf } from '../../lib/errors.ts';
import { Lifetime } from '../../lib/lifetime.ts';
import { oneLine, printableJson } from '../../lib/text.ts';
import { Emitter } from '../../lib/waiting.ts';
import { type Card, cardSummary } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { TurnOutcome } from '../../model/outcomes.ts';
import { readReply } from '../../model/replies/read-reply.ts';
import type { SessionStatus } from '../../model/session.ts';
import { cardText } from '../../terminal/cards/card-text.ts';
import { jsonLine, type PublicEvent } from '../../terminal/chat/json-events.ts';
import type { Script } from '../model/script.ts';
import { hookRunsIn } from './hook-runs.ts';
import { type ScratchHost, startScratchHost } from './scratch-host.ts';
import type { DrivenCard, DrivenTurn, Driver, DriverOptions, WaitOptions } from './types.ts';

/** Far more than a step takes, even on a busy machine. Only a failing test waits this long. */
const DEFAULT_TIMEOUT_MS = 30_000;
/** Time for a card to close whose answer or cancel is on its way, or that a hook answers. */
const UNANSWERED_MS = 2000;
/** A host that is frozen must not keep back the rest of a failure's report. */
const SCREEN_TIMEOUT_MS = 2000;

const EVENTS_SHOWN = 12;
const EVENT_LENGTH = 240;

type Text = Extract<SessionEvent, { type: 'text' }>;

/** Opens a session of the real Claude Code, whose model follows `script`, in a scratch home. */
export async function driveSession(script: Script, options: DriverOptions = {}): Promise<Driver> {
  const lifetime = new Lifetime();
  try {
    const host = await startScratchHost(script, options, lifetime);
    const viewer = new Viewer(host.channel, await host.channel.call('join', { name: 'a test', view: 'cards' }));
    return new DrivenSession(host, viewer, options.timeoutMs ?? DEFAULT_TIMEOUT_MS, lifetime);
  } catch (error) {
    await lifetime.end();
    throw error;
  }
}

class DrivenSession implements Driver {
  readonly id: string;
  readonly model: Driver['model'];
  readonly home: Driver['home'];
  readonly #channel: ScratchHost['channel'];
  readonly #debugLog: string;
  readonly #viewer: Viewer;
  readonly #timeoutMs: number;
  readonly #lifetime: Lifetime;
  readonly #recording = new Recording();
  readonly #changed = new Emitter();
  readonly #hostGone = new AbortController();
  #promptsSent = 0;
  #cardsGiven = 0;
  #turnsGiven = 0;

  constructor({ model, home, channel, debugLog }: ScratchHost, viewer: Viewer, timeoutMs: number, lifetime: Lifetime) {
    this.id = viewer.status.id;
    this.model = model;
    this.home = home;
    this.#channel = channel;
    this.#debugLog = debugLog;
    this.#viewer = viewer;
    this.#timeoutMs = timeoutMs;
    this.#lifetime = lifetime;
    const gone = (): void => this.#hostGone.abort();
    viewer
      .follow((event) => {
        this.#recording.add(event, viewer.status);
        this.#changed.emit();
      })
      .then(gone, gone);
  }

  get events(): Driver['events'] {
    return this.#recording.events;
  }

  get hooks(): Driver['hooks'] {
    return existsSync(this.#debugLog) ? hookRunsIn(readFileSync(this.#debugLog, 'utf8')) : [];
  }

  async send(prompt: string): Promise<void> {
    this.#promptsSent++;
    const late = sleep(this.#timeoutMs, undefined, { ref: false });
    const delivery = await Promise.race([this.#viewer.send([{ type: 'text', text: prompt }]), late]).catch(
      (error: unknown) => this.#fail(messageOf(error)),
    );
    if (!delivery) await this.#fail(`Waited ${this.#timeoutMs} ms for Claude to take the prompt.`);
  }

  async nextCard<Kind extends Card['kind']>(kind?: Kind, options?: WaitOptions): Promise<DrivenCard<Kind>> {
    const { turns } = this.#recording;
    const turnsSeen = this.#turnsGiven;
    const isOver = (): boolean => {
      const { state, background } = this.#viewer.status;
      return turns.length > turnsSeen && turns.length >= this.#promptsSent && state === 'idle' && !background;
    };
    const card = await this.#until('a card', () => this.#takeCard() ?? (isOver() && 'over'), options);
    if (card === 'over') return this.#fail('The turn ended without a card.');
    if (kind && card.kind !== kind)
      await this.#fail(`Expected a ${kind} card, but got a ${card.kind}: ${cardSummary(card)}`);
    return card as DrivenCard<Kind>;
  }

  async answer(card: Card, answer: string | object): Promise<string> {
    const { reply } = readReply(card, typeof answer === 'string' ? { option: answer } : { input: answer });
    return this.#viewer.reply(card.id, reply);
  }

  async allow(card: Card): Promise<string> {
    return this.#viewer.reply(card.id, readReply(card, {}).reply);
  }

  deny(card: Card, { message, interrupt }: { message?: string; interrupt?: boolean } = {}): Promise<string> {
    return this.#viewer.reply(card.id, { type: 'refuse', message, interrupt });
  }

  async turnEnd(options?: WaitOptions): Promise<DrivenTurn> {
    const { open, cards } = this.#recording;
    const givenBefore = this.#cardsGiven;
    // A card that `nextCard` gives out meanwhile has someone who is answering it.
    const isAttended = ({ id }: Card): boolean =>
      cards.slice(givenBefore, this.#cardsGiven).some((card) => card.id === id);
    const leftOpen = (): Card | undefined => [...open.values()].find((card) => !isAttended(card));
    let next = await this.#until('the end of the turn', () => this.#takeTurn() ?? leftOpen(), options);
    while ('kind' in next) {
      const card = next;
      const isSettled = await this.#changed.until(() => !open.has(card.id) || isAttended(card), {
        timeoutMs: UNANSWERED_MS,
      });
      if (!isSettled && !isAttended(card))
        await this.#fail(
          `The turn cannot end, as nobody answers this ${card.kind} card. Take it with nextCard().\n${cardText(card)}`,
        );
      next = await this.#until('the end of the turn', () => this.#takeTurn() ?? leftOpen(), options);
    }
    const { outcome, text } = next;
    return 'error' in outcome ? this.#fail(`The turn failed: ${outcome.error.message}`) : { ...outcome, text };
  }

  cancel(): void {
    this.#viewer.cancel();
  }

  screen(): Promise<string> {
    return this.#channel.call('screen');
  }

  /** An arrow, so that it can be handed to a test's `after` as it is. */
  readonly dispose = (): Promise<void> => this.#lifetime.end();

  #takeCard(): DrivenCard | undefined {
    const { cards } = this.#recording;
    return this.#cardsGiven < cards.length ? cards[this.#cardsGiven++] : undefined;
  }

  #takeTurn(): Recording['turns'][number] | undefined {
    const { turns } = this.#recording;
    return this.#turnsGiven < turns.length ? turns[this.#turnsGiven++] : undefined;
  }

  async #until<T>(
    what: string,
    test: () => T | undefined | false,
    { timeoutMs = this.#timeoutMs }: WaitOptions = {},
  ): Promise<T> {
    const { signal } = this.#hostGone;
    const found = await this.#changed.until(test, { timeoutMs, signal });
    if (found) return found;
    return this.#fail(signal.aborted ? `The session ended before ${what}.` : `Waited ${timeoutMs} ms for ${what}.`);
  }

  async #fail(problem: string): Promise<never> {
    const screen = await Promise.race([this.screen().catch(() => ''), sleep(SCREEN_TIMEOUT_MS, '', { ref: false })]);
    const report = [
      problem,
      ...this.model.errors.map((error) => `The script threw: ${messageOf(error)}`),
      `── Claude's screen ──\n${screen.replace(/ +$/gm, '').replace(/\n{3,}/g, '\n\n') || '(none)'}`,
      `── The last events ──\n${this.#recording.ending || '(none)'}`,
    ];
    throw new Error(report.join('\n\n'));
  }
}

/** A session's events, and what a test asks about them. */
export class Recording {
  readonly events: PublicEvent[] = [];
  /** The cards that nobody has answered yet, by their ids. */
  readonly open = new Map<string, Card>();
  readonly cards: DrivenCard[] = [];
  readonly turns: { outcome: TurnOutcome; text: string }[] = [];
  #sinceCard: Text[] = [];
  #inTurn: Text[] = [];

  add(event: SessionEvent, session: SessionStatus): void {
    const line = jsonLine(event, session);
    if (line) this.events.push(JSON.parse(line));
    if (event.type === 'card') this.open.set(event.card.id, event.card);
    if (event.type === 'card-closed') this.open.delete(event.cardId);
    if (event.type === 'text') for (const pieces of [this.#sinceCard, this.#inTurn]) pieces.push(event);
    if (event.type === 'card' && !this.cards.some(({ id }) => id === event.card.id))
      this.cards.push({ ...event.card, textBefore: joined(this.#sinceCard.splice(0)) });
    if (event.type === 'turn-end') {
      this.turns.push({ outcome: event.outcome, text: joined(this.#inTurn) });
      [this.#sinceCard, this.#inTurn] = [[], []];
    }
  }

  /** The last events, a line each. */
  get ending(): string {
    const told = this.events.slice(-EVENTS_SHOWN).map((event) => ({ ...event, sessionId: undefined }));
    return told.map((event) => oneLine(printableJson(event), EVENT_LENGTH)).join('\n');
  }
}

function joined(pieces: Text[]): string {
  const isNewMessage = (index: number): boolean =>
    index > 0 && pieces[index - 1]?.messageId !== pieces[index]?.messageId;
  return pieces.map(({ text }, index) => (isNewMessage(index) ? `\n\n${text}` : text)).join('');
}
