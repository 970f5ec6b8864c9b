import type { MessagesBody } from '../../../src/testing/index.ts';
import type { Turn } from '../record.ts';
import { TAG } from '../words.ts';
import { check, difference } from './fault.ts';

/** The text blocks that a conversation has in the user's name. */
export function userTexts(messages: MessagesBody['messages']) {
  return messages
    .filter(({ role }) => role === 'user')
    .flatMap(({ content }) => (typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? [])));
}

/** The newest turn's prompt arrives as it was typed. */
export function checkArrival({ tag, prompt }: Turn, texts: string[]) {
  // Claude ends a text with a newline where it joins another to it.
  const arrived = texts.find((text) => text.match(TAG)?.includes(tag))?.replace(/\n$/, '') ?? '';
  // Only behind a space does Claude take a lone slash for a word.
  const expected = prompt.startsWith('/ ') ? ` ${prompt}` : prompt;
  check(arrived === expected, 'prompt', () => `${tag} arrived ${difference(arrived, expected)}`);
}

/** A conversation, the model's or a loaded one, has no prompt twice and has lost none of an undisturbed turn. */
export function checkEachOnce(turns: Turn[], texts: string[]) {
  const tags: string[] = texts.join('\n').match(TAG) ?? [];
  for (const { tag, isDelivered, isDisrupted } of turns) {
    const times = tags.filter((other) => other === tag).length;
    check(times <= 1, 'prompt', `${tag} is in the conversation ${times} times`);
    check(times === 1 || !isDelivered || isDisrupted, 'prompt', `the conversation has lost ${tag}`);
  }
}

/** A prompt ends well unless something was done to its turn, and then it ends in the way that says so. */
export function checkOutcome({ tag, step, outcome = '', isDelivered, isDisrupted }: Turn, hadFault: boolean) {
  const act = isDisrupted ? step.disruption?.act : undefined;
  const mayFail = hadFault || (act && act !== 'cancel');
  const isRight = outcome.startsWith('error: ')
    ? mayFail
    : outcome === 'end_turn' || (outcome === 'cancelled' && act === 'cancel');
  check(isRight, 'wrong end', `${tag} ended with ${outcome}`);
  check(isDelivered || outcome !== 'end_turn', 'prompt', `${tag} ended without reaching the model`);
}
