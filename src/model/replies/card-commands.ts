import { printable, shellQuote } from '../../lib/text.ts';
import type { Card } from '../cards.ts';
import { shortSessionId } from '../session.ts';
import { exampleFlag } from './example-input.ts';

export type Verb = 'allow' | 'deny';

/** A command line that is ready to copy, and what it does. */
export interface CardCommand {
  label: string;
  command: string;
}

/** The ways to answer a card, the usual one first. Each names the card, so that it can never answer a later one. */
export function cardCommands(sessionId: string, card: Card): CardCommand[] {
  const allow = permitCommand('allow', sessionId, card);
  const deny = permitCommand('deny', sessionId, card);
  if (card.kind === 'question' || card.kind === 'form')
    return [
      { label: 'Answer, for example', command: `${allow} ${exampleFlag(card)}` },
      { label: 'Refuse', command: deny },
    ];
  return card.options.map(({ id, label, effect }) => {
    if (effect === 'allow') return { label, command: allow };
    return { label, command: effect === 'refuse' ? deny : `${allow} --option ${printable(shellQuote(id))}` };
  });
}

/** A command with this verb that the card would take, for an error to show. */
export function exampleCommand(verb: Verb, sessionId: string, card: Card): string {
  const usual = verb === 'allow' ? cardCommands(sessionId, card)[0] : undefined;
  return usual?.command ?? permitCommand(verb, sessionId, card);
}

export function permitCommand(verb: Verb, sessionId: string, card: Card): string {
  return `tandem permit ${verb} ${shortSessionId(sessionId)} ${printable(shellQuote(card.id))}`;
}
