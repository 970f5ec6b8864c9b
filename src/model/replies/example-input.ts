import { printableJson, shellQuote } from '../../lib/text.ts';
import type { Card } from '../cards.ts';
import { exampleValue, formFields } from './form-fields.ts';

/** A call that writes a whole file is no example to put in a message. */
const MAX_EDIT_EXAMPLE_LENGTH = 400;

/** `--input '…'` with input that `readReply` takes for this card, safe to print and to paste into a shell. */
export function exampleFlag(card: Card): string | undefined {
  const input = exampleInput(card);
  if (!input) return undefined;
  const json = printableJson(input);
  const tooLong = card.kind === 'permission' && json.length > MAX_EDIT_EXAMPLE_LENGTH;
  return `--input ${tooLong ? '@input.json' : shellQuote(json)}`;
}

/** Input that `readReply` takes for this card, to show its shape. A plan and a dialog take none. */
export function exampleInput(card: Card): Record<string, unknown> | undefined {
  switch (card.kind) {
    case 'question': {
      const answers = card.questions.map(({ question, multiSelect, options }) => {
        const labels = options.map(({ label }) => label);
        return [question, multiSelect ? labels.slice(0, 2) : (labels[0] ?? 'your answer')];
      });
      return { answers: Object.fromEntries(answers) };
    }
    case 'form':
      return Object.fromEntries(formFields(card.schema).map((field) => [field.name, exampleValue(field)]));
    case 'permission':
      return card.call.input;
    default:
      return undefined;
  }
}
