import { oneLine, printableJson } from '../../lib/text.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { TurnOutcome } from '../../model/outcomes.ts';
import type { DrivenCard } from './types.ts';

const EVENTS_SHOWN = 12;
const EVENT_LENGTH = 240;

type Text = Extract<SessionEvent, { type: 'text' }>;

/** A session's events, and what a test asks about them. */
export class Recording {
  readonly events: SessionEvent[] = [];
  readonly cards: DrivenCard[] = [];
  readonly turns: { outcome: TurnOutcome; text: string }[] = [];
  #sinceCard: Text[] = [];
  #inTurn: Text[] = [];

  add(event: SessionEvent): void {
    this.events.push(event);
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
    const told = this.events.filter(({ type }) => type !== 'status').slice(-EVENTS_SHOWN);
    return told.map((event) => oneLine(printableJson(event), EVENT_LENGTH)).join('\n');
  }
}

function joined(pieces: Text[]): string {
  const isNewMessage = (index: number): boolean =>
    index > 0 && pieces[index - 1]?.messageId !== pieces[index]?.messageId;
  return pieces.map(({ text }, index) => (isNewMessage(index) ? `\n\n${text}` : text)).join('');
}
