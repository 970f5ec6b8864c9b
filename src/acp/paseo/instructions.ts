import { printableJson, shellQuote } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import type { Question } from '../../model/questions.ts';
import { exampleFlag } from '../../model/replies/example-input.ts';
import { bestMatches } from '../../model/replies/matching.ts';

/** As `paseo ls` shows an agent's id. */
const SHORT_ID_CHARACTERS = 7;

/**
 * `paseo logs` and `paseo permit ls` show only a card's title. For a card that has more to read, this is
 * the rest of it, with a command that answers it.
 */
export function howToAnswer(card: Card, agentId: string): string | undefined {
  const allow = `paseo permit allow ${shellQuote(agentId.slice(0, SHORT_ID_CHARACTERS))}`;
  const withInput = (input: object): string => `${allow} --input ${shellQuote(printableJson(input))}`;
  switch (card.kind) {
    case 'question': {
      const { questions } = card;
      const answers = questions.map((question) => [keyOf(question, questions), question.options[0]?.label ?? '…']);
      // One question is the card's title already.
      const asked = questions.flatMap((question) => [
        questions.length > 1 ? question.question : 'Options:',
        ...optionLines(question),
      ]);
      return [...asked, 'To answer, for example:', withInput({ answers: Object.fromEntries(answers) })].join('\n');
    }
    case 'dialog': {
      const choices = card.options.filter(({ effect }) => effect !== 'refuse');
      return [
        card.text,
        '',
        ...choices.flatMap(({ id, label }) => [`${label}:`, `  ${withInput({ option: id })}`]),
      ].join('\n');
    }
    case 'plan':
      return [card.plan, '', `To approve it: ${allow}`].join('\n');
    case 'form':
      return [card.message, 'To answer, for example:', `${allow} ${exampleFlag(card)}`].join('\n');
    default:
      return undefined;
  }
}

/** The header is shorter to type, where it tells the question from the others. */
function keyOf({ header, question }: Question, questions: Question[]): string {
  return bestMatches(header, questions, (other) => [other.header, other.question]).length === 1 ? header : question;
}

function optionLines({ options, multiSelect }: Question): string[] {
  const lines = options.map(({ label, description }) => `- ${label}${description && `: ${description}`}`);
  return multiSelect ? [...lines, 'Pick any number, with commas between.'] : lines;
}
