import { type Call, isOwed } from '../record.ts';
import { OPTIONS } from '../words.ts';
import { check } from './fault.ts';

/** What a call writes to the file that is named after it. */
export const RAN = 'ran\n';

/** Claude gets the answer that the user gave or none, and nothing runs that the user did not allow. */
export function checkAnswer(call: Call, fileContent: string | undefined) {
  const { id, message, mustAsk, isAnswered, results } = call;
  const mayGoAhead = isAnswered || !mustAsk;
  const outlivedItsStream = isAnswered && message.isFaulted && !message.isDiscarded && !message.turn.isDisrupted;
  const mustGoAhead = isOwed(message) || outlivedItsStream;
  check(mayGoAhead || !mustGoAhead, 'wrong answer', `${id} was settled without its card`);

  const { actual = '', intended } = effectOf(call, fileContent);
  const possible = [...(mayGoAhead ? [intended] : []), ...(mustGoAhead ? [] : [''])];
  check(possible.includes(actual), 'wrong answer', () => `${id}: ${JSON.stringify({ actual, possible, results })}`);
}

/** What came of a call, and what the user meant to. The empty string is "nothing". */
function effectOf({ shape, results, mustAsk }: Call, fileContent: string | undefined) {
  switch (shape.kind) {
    case 'question': {
      const told = OPTIONS.filter((option) => results.some(({ text }) => text.includes(option)));
      return { actual: told.join(), intended: OPTIONS[shape.pick] };
    }
    case 'write':
    case 'command':
    case 'endless command':
      return { actual: fileContent, intended: shape.allows || !mustAsk ? RAN : '' };
    default:
      return { actual: results.some(({ isError }) => !isError) ? 'done' : '', intended: 'done' };
  }
}
