import { log } from '../../lib/log.ts';
import { codeBlock, oneLine, shellQuote } from '../../lib/text.ts';
import type { Card, Reply } from '../../model/cards.ts';
import { exampleInput } from '../../model/replies/example-input.ts';
import type { EventLog } from '../state/event-log.ts';
import type { OpenCards } from '../state/open-cards.ts';
import type { Viewers } from '../state/viewers.ts';

interface Uses {
  sessionId: string;
  viewers: Viewers;
  cards: OpenCards;
  eventLog: EventLog;
  reply(cardId: string, reply: Reply): Promise<unknown>;
}

/** When no viewer can show a card, a question is asked in plain text, and any other card says how to answer it. */
export function handleAbstentions({ sessionId, viewers, cards, eventLog, reply }: Uses): void {
  const handled = new Set<string>();
  viewers.changed.on(() => {
    for (const card of cards.all.filter((open) => !handled.has(open.id) && viewers.haveAllAbstained(open.id))) {
      handled.add(card.id);
      if (card.kind !== 'question') eventLog.say(howToAnswer(card, sessionId));
      else reply(card.id, { type: 'in-chat' }).catch((error: unknown) => log.error('no fallback to text', error));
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
