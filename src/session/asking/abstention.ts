import { log } from '../../lib/log.ts';
import { codeBlock, oneLine, shellQuote } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import { exampleInput } from '../../model/replies/example-input.ts';
import type { SessionParts } from '../parts.ts';

/** When no viewer can show a card, a question is asked in plain text, and any other card says how to answer it. */
export function handleAbstentions({ audience, cards, conversation, spec }: SessionParts): void {
  const handled = new WeakSet<Card>();
  audience.changed.on(() => {
    for (const card of cards.all.filter((open) => !handled.has(open) && audience.haveAllAbstained(open.id))) {
      handled.add(card);
      if (card.kind !== 'question') conversation.say(howToAnswer(card, spec.id));
      else cards.reply(card.id, { type: 'in-chat' }).catch((error: unknown) => log.error('no fallback to text', error));
    }
  });
}

function howToAnswer(card: Card, sessionId: string): string {
  const target = `${sessionId} ${shellQuote(card.id)}`;
  const allowing =
    card.kind === 'dialog'
      ? card.options.flatMap(({ id, label, effect }) => (effect === 'choose' ? ` --option ${id}  # ${label}` : []))
      : [card.kind === 'form' ? ` --input ${shellQuote(JSON.stringify(exampleInput(card)))}` : ''];
  const lines = [...allowing.map((rest) => `tandem permit allow ${target}${rest}`), `tandem permit deny ${target}`];
  return `Claude waits for an answer that cannot be given here. See it with \`tandem permit ls\`, and answer with:\n\n${codeBlock([`# ${oneLine(card.title, 200)}`, ...lines].join('\n'))}`;
}
