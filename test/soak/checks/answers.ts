import type { Answer, Call } from '../record.ts';
import { OPTIONS } from '../words.ts';
import { check } from './fault.ts';

/** What a call writes to the file that is named after it. */
export const RAN = 'ran\n';

/** Claude gets the answer that the user gave or none, and nothing runs that the user did not allow. */
export function checkAnswer(call: Call, fileContent: string | undefined) {
  const { id, shape, message, mustAsk, answer, results } = call;
  const isOwed = !message.round.disruptedBy && (!message.isFaulted || (!!answer && message.isKept));
  check(answer || !mustAsk || !isOwed, 'wrong answer', `${id} (${shape.kind}) was settled without its card`);

  const actual = effectOf(call, fileContent) ?? '';
  const counts = mustAsk ? answer : { allows: true, pick: 0 };
  const possible = [...(counts ? [intentOf(call, counts)] : []), ...(isOwed ? [] : [''])];
  const facts = { by: shape.answeredBy, actual, possible, results };
  check(possible.includes(actual), 'wrong answer', () => `${id} (${shape.kind}): ${JSON.stringify(facts)}`);
}

/** No viewer is left with the word that a command which ran was refused. */
export function checkVerdict({ id, message }: Call, fileContent: string | undefined, outcome = '') {
  const isFalse = fileContent === RAN && /refused/i.test(outcome) && !message.round.disruptedBy;
  check(!isFalse, 'false report', `${id} ran, and its card closed with "${outcome}"`);
}

const asks = ({ shape }: Call) => shape.kind === 'question' || shape.kind === "mod's question";
const writes = ({ shape }: Call) => ['write', 'command', 'slow command'].includes(shape.kind);

/** What came of a call. The empty string is "nothing". */
function effectOf(call: Call, fileContent: string | undefined) {
  if (asks(call)) return OPTIONS.filter((option) => call.results.some(({ text }) => text.includes(option))).join();
  if (writes(call)) return fileContent;
  return call.results.some(({ isError }) => !isError) ? 'done' : '';
}

function intentOf(call: Call, { allows, pick }: Answer) {
  if (asks(call)) return OPTIONS[pick];
  if (writes(call)) return allows ? RAN : '';
  return 'done';
}
