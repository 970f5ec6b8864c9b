import { createInterface } from 'node:readline/promises';
import { cardOutcome } from '../../host/client/connect.ts';
import { alreadyAnswered, invalidInput } from '../../lib/errors.ts';
import type { Reply } from '../../model/cards.ts';
import { askCard } from '../cards/ask-card.ts';
import { cardHeading } from '../cards/card-entry.ts';
import { explanationText, lines } from '../cards/card-text.ts';
import type { OpenCard } from './find-card.ts';

/** Asks a card on this terminal, until the user answers or gives up, or the card is answered elsewhere. */
export async function askHere({ session, card }: OpenCard): Promise<Reply> {
  const asking = new AbortController();
  // On stderr, so that the question shows also where stdout is piped.
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('close', () => asking.abort(invalidInput('No answer was given. The card stays open.')));
  cardOutcome(session.id, card.id, asking.signal).then(
    (outcome) => asking.abort(alreadyAnswered(outcome ?? '')),
    (error: unknown) => asking.abort(error),
  );
  console.error(lines(cardHeading(session, card), card.askedBy ? '' : explanationText(card)));
  try {
    return await askCard(card, {
      ask: (prompt, signal) => terminal.question(prompt, { signal }),
      print: (text) => console.error(text),
      signal: asking.signal,
    });
  } catch (error) {
    throw asking.signal.reason ?? error;
  } finally {
    terminal.close();
  }
}
