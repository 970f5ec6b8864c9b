import { oneLine, printableJson } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { TurnOutcome } from '../../model/outcomes.ts';
import type { SessionStatus } from '../../model/session.ts';
import type { PublicEvent } from '../../terminal/chat/json-events.ts';
import { jsonLine } from '../../terminal/chat/json-events.ts';
import type { DrivenCard } from './types.ts';

const EVENTS_SHOWN = 12;
const EVENT_LENGTH = 240;

type Text = Extract<SessionEvent, { type: 'text' }>;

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
