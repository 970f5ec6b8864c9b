import type { Card } from './cards.ts';
import { exampleValue, formFields } from './form-fields.ts';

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
