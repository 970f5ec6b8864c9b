import { cardOutcome, describeSession } from '../host/connect.ts';
import type { LiveSession } from '../host/protocol.ts';
import { liveIds } from '../host/registry.ts';
import { hasCode, invalidInput, TandemError } from '../lib/errors.ts';
import { oneLine, quoted } from '../lib/text.ts';
import type { Card } from '../model/cards.ts';
import { resolveSessionId, shortSessionId } from '../session/session-id.ts';
import { readableSessions } from './listings.ts';

/** The operands SESSION and CARD. */
export interface CardOperands {
  session: string | undefined;
  card: string | undefined;
}

export interface OpenCard {
  session: LiveSession;
  card: Card;
}

const MAX_TITLE_LENGTH = 40;
const MAX_CARDS_NAMED = 5;
const HOW_TO_LOOK = '"tandem permit ls" shows the open ones.';

/** The one open card that the operands fit. `verb` is for the example in an error. */
export async function findCard(operands: CardOperands, verb: string): Promise<OpenCard> {
  if (operands.card === '') throw invalidInput(`The card id is empty. ${HOW_TO_LOOK}`);
  const [match, ...others] = await fitting(operands);
  if (!match) throw new TandemError('not-found', 'There is no open card: it was answered already, or none was raised.');
  if (others.length === 0) return match;
  const named = [match, ...others]
    .slice(0, MAX_CARDS_NAMED)
    .map((open) => `${operandsOf(open)} (${oneLine(open.card.title, MAX_TITLE_LENGTH)})`);
  throw invalidInput(
    `${others.length + 1} open cards fit. Name one: ${named.join(', ')}${others.length < MAX_CARDS_NAMED ? '' : ', …'}.\n` +
      `For example: tandem permit ${verb} ${operandsOf(match)}`,
  );
}

export function alreadyAnswered(outcome: string): TandemError {
  return new TandemError('already-answered', `That card was already answered. ${outcome}`);
}

async function fitting({ session: prefix, card: cardId }: CardOperands): Promise<OpenCard[]> {
  if (prefix === undefined) return (await readableSessions()).flatMap(openCards);
  let session: LiveSession;
  try {
    session = await describeSession(resolveSessionId(prefix, liveIds()));
  } catch (error) {
    // A card's whole id needs no session before it.
    const all = cardId === undefined && hasCode(error, 'not-found') ? await readableSessions() : [];
    const named = all.flatMap(openCards).filter(({ card }) => card.id === prefix);
    if (named.length === 0) throw error;
    return named;
  }
  return cardId === undefined ? openCards(session) : cardsNamed(session, cardId);
}

/** By its id, or the start of it. The id of a card that has closed never stands for a longer one. */
async function cardsNamed(session: LiveSession, cardId: string): Promise<OpenCard[]> {
  const begun = openCards(session).filter(({ card }) => card.id.startsWith(cardId));
  const exact = begun.filter(({ card }) => card.id === cardId);
  if (exact.length > 0) return exact;
  const outcome = await cardOutcome(session.id, cardId);
  if (outcome) throw alreadyAnswered(outcome);
  if (begun.length > 0) return begun;
  throw new TandemError(
    'not-found',
    `Session ${shortSessionId(session.id)} has no card ${quoted(cardId)}. ${HOW_TO_LOOK}`,
  );
}

function openCards(session: LiveSession): OpenCard[] {
  return session.cards.map((card) => ({ session, card }));
}

function operandsOf({ session, card }: OpenCard): string {
  return `${shortSessionId(session.id)} ${card.id}`;
}
