import { listLiveSessions } from '../../host/client/connect.ts';
import { listSessions, listStoredSessions } from '../../host/client/listing.ts';
import type { LiveSession } from '../../host/protocol.ts';
import { liveSessionIds } from '../../host/registry.ts';
import { type Card, cardSummary } from '../../model/cards.ts';
import { shortSessionId } from '../../model/session.ts';
import { isSameName } from '../../model/session-name.ts';
import { listConversations } from '../../store/history-list.ts';
import type { Reach } from '../sessions/find-session.ts';
import type { Candidate } from './shell-words.ts';

/** Enough ended sessions to hold the one that is meant, and few enough to read between two keys. */
const MAX_NAMED = 100;
const MAX_UNNAMED = 10;

/** Each session by its name, or else by its id. The id is offered too once it has been begun. */
export async function sessionCandidates(reach: Reach, begun: string): Promise<Candidate[]> {
  const sessions = [...(await listSessions()).sessions, ...(reach === 'any' ? await storedSessions() : [])];
  const candidates = sessions.flatMap(({ id, name, title, state, cwd }) => [
    ...(name ? [{ value: name, description: `${state} in ${cwd}` }] : []),
    ...(!name || (begun && id.startsWith(begun))
      ? [{ value: shortSessionId(id), description: `${state}: ${title}` }]
      : []),
  ]);
  return candidates.filter(({ value }, index) => candidates.findIndex((each) => each.value === value) === index);
}

export async function cardCandidates(session: string | undefined): Promise<Candidate[]> {
  return (await openCards(session)).map((card) => ({ value: card.id, description: cardSummary(card) }));
}

/** What `--option` takes: a lone question's labels, and otherwise the card's options. */
export async function optionCandidates(session: string | undefined, cardId = ''): Promise<Candidate[]> {
  return (await openCards(session))
    .filter(({ id }) => id.startsWith(cardId))
    .flatMap((card) => {
      if (card.kind !== 'question') return card.options.map(({ id, label }) => ({ value: id, description: label }));
      const [only, second] = card.questions;
      return only && !second ? only.options.map(({ label, description }) => ({ value: label, description })) : [];
    });
}

async function storedSessions(): Promise<{ id: string; name?: string; title: string; state: string; cwd: string }[]> {
  const live = liveSessionIds();
  const { conversations } = await listConversations({ onlyNamed: true, limit: MAX_NAMED });
  const named = conversations.filter(({ id }) => !live.includes(id)).map((each) => ({ ...each, state: 'ended' }));
  return [...(await listStoredSessions(MAX_UNNAMED)), ...named];
}

async function openCards(operand: string | undefined): Promise<Card[]> {
  const { sessions } = await listLiveSessions();
  const named = sessions.filter(({ name }) => operand !== undefined && isSameName(name, operand));
  const begun = ({ id }: LiveSession): boolean => id.startsWith(operand ?? '');
  return (named.length > 0 ? named : sessions.filter(begun)).flatMap(({ cards }) => cards);
}
