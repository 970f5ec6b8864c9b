import { cardOutcome, describeSession } from '../../host/client/connect.ts';
import type { LiveSession } from '../../host/protocol.ts';
import { hostPid } from '../../host/registry.ts';
import { alreadyAnswered, invalidInput, messageOf, TandemError } from '../../lib/errors.ts';
import { oneLine, quoted } from '../../lib/text.ts';
import { type Card, cardSummary } from '../../model/cards.ts';
import { exampleCommand, type Verb } from '../../model/replies/card-commands.ts';
import { shortSessionId } from '../../model/session.ts';
import { inline } from '../cards/card-text.ts';
import { findSession, fittingSessions } from '../sessions/find-session.ts';
import { readableSessions } from '../sessions/listings.ts';
import { sessionLabel } from '../sessions/session-rows.ts';
import { canAsk, pick } from '../tty/pick.ts';
import type { Column } from '../tty/table.ts';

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
const CARD_COLUMNS: Column[] = [
  { heading: 'SESSION' },
  { heading: 'FOLDER', cut: 'start' },
  { heading: 'KIND' },
  { heading: 'CARD', cut: 'end' },
];
const HOW_TO_LOOK = '"tandem permit ls" shows the open ones.';

/** The one open card that the operands fit. `verb` is for the example in an error. */
export async function findCard(operands: CardOperands, verb: Verb): Promise<OpenCard> {
  if (operands.card === '') throw invalidInput(`The card id is empty. ${HOW_TO_LOOK}`);
  const matches = await fitting(operands, verb);
  const [match, another] = matches;
  if (!match)
    throw new TandemError(
      'not-found',
      'There is no open card: it was answered already, or none was raised. "tandem permit ls" shows what waits.',
    );
  if (!another) return match;
  if (canAsk()) return pick(`Which card to ${verb}?`, CARD_COLUMNS, matches, cardRow);
  const named = matches.map(({ session, card }) => {
    const where = `${session.name ? `${quoted(session.name)} ` : ''}waiting in ${session.cwd}`;
    return `${shortSessionId(session.id)} ${card.id} (${oneLine(card.title, MAX_TITLE_LENGTH)}; ${where})`;
  });
  const list = named.slice(0, MAX_CARDS_NAMED).join(', ') + (named.length > MAX_CARDS_NAMED ? ', …' : '');
  throw withExample(`${matches.length} open cards fit. Name one of: ${list}`, verb, match);
}

async function fitting({ session: operand, card: cardId }: CardOperands, verb: Verb): Promise<OpenCard[]> {
  if (operand === undefined) return allOpenCards();
  const [only, another] = await fittingSessions(operand, 'live');
  if (only && !another && hostPid(only) !== undefined) return cardsIn(only, cardId);

  // A card's whole id needs no session before it, and settles which session a short prefix means.
  const all = await allOpenCards();
  const inReach = all.filter(({ session }) => session.id.startsWith(operand.toLowerCase()));
  const named = (cardId === undefined ? all : inReach).filter(({ card }) => card.id === (cardId ?? operand));
  if (named.length > 0) return named;
  const sessionId = await findSession(operand, 'live').catch((error: unknown) => {
    // With one card open, a word that fits no session was most likely meant as the answer.
    const example = inReach[0] ?? (all.length === 1 && !only && /[^\da-f-]/i.test(operand) ? all[0] : undefined);
    throw example ? withExample(messageOf(error), verb, example) : error;
  });
  return cardsIn(sessionId, cardId);
}

async function cardsIn(sessionId: string, cardId: string | undefined): Promise<OpenCard[]> {
  const session = await describeSession(sessionId);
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

function cardRow({ session, card }: OpenCard): string[] {
  return [sessionLabel(session), inline(session.cwd), card.kind, inline(cardSummary(card))];
}

function openCards(session: LiveSession): OpenCard[] {
  return session.cards.map((card) => ({ session, card }));
}

async function allOpenCards(): Promise<OpenCard[]> {
  return (await readableSessions()).flatMap(openCards);
}

function withExample(problem: string, verb: Verb, { session, card }: OpenCard): TandemError {
  return invalidInput(`${problem}\nFor example: ${exampleCommand(verb, session.id, card)}`);
}
