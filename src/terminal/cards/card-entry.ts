import type { Card } from '../../model/cards.ts';
import { cardCommands } from '../../model/replies/card-commands.ts';
import type { SessionStatus } from '../../model/session.ts';
import { shortSessionId } from '../../model/session.ts';
import { cardText, inline, lines } from './card-text.ts';

// A card as `permit ls`, `wait` and `log` give it: whole, and with the session that it belongs to.

type Place = Pick<SessionStatus, 'id' | 'cwd' | 'name'>;

export function cardHeading({ id, name, cwd }: Place, { kind }: Card): string {
  return `A ${kind} in session ${shortSessionId(id)}${name ? ` (${inline(name)})` : ''}, ${inline(cwd)}`;
}

export function cardListing(session: Place, card: Card): string {
  return `${lines(cardHeading(session, card), cardText(card))}\n\n${howToAnswer(session, card)}`;
}

export function howToAnswer({ id }: Place, card: Card): string {
  return lines(...cardCommands(id, card).map(({ label, command }) => `  ${inline(label)}:\n    ${command}`));
}

export function cardEntry({ id: sessionId, cwd }: Place, card: Card): Record<string, unknown> {
  const { id, kind, title, options, explanation, warning } = card;
  return { id, sessionId, kind, title, input: inputOf(card), options, cwd, explanation, warning };
}

function inputOf(card: Card): Record<string, unknown> {
  if (card.kind === 'dialog') return { text: card.text };
  if (card.kind === 'form') return { server: card.server, message: card.message, schema: card.schema };
  return card.kind === 'plan' ? { ...card.call.input, plan: card.plan } : card.call.input;
}
