import { invalidInput } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import type { Card, Reply } from '../cards.ts';
import type { Verdict } from '../outcomes.ts';
import { formFields } from './form-fields.ts';
import { formContent } from './read-form.ts';

/** The reply in its plainest form. Throws for one that does not fit the card, which then stays open. */
export function checkReply(card: Card, reply: Reply): Reply {
  const misfit = invalidInput(`That reply does not fit a ${card.kind} card.`);
  switch (reply.type) {
    case 'refuse':
      return reply;
    case 'option': {
      const option = card.options.find(({ id }) => id === reply.optionId);
      if (!option)
        throw invalidInput(
          `This card has no option ${quoted(reply.optionId)}. It has ${quoted(...card.options.map(({ id }) => id))}.`,
        );
      if (reply.input && card.kind !== 'permission') throw misfit;
      return option.effect === 'refuse' ? { type: 'refuse' } : reply;
    }
    case 'answers': {
      if (card.kind !== 'question' || reply.answers.length !== card.questions.length) throw misfit;
      const fits = card.questions.every(({ options, multiSelect }, index) => {
        const picked = reply.answers[index]?.picked ?? [];
        return (
          (multiSelect || picked.length <= 1) && picked.every((pick) => options.some(({ label }) => label === pick))
        );
      });
      if (fits) return reply;
      throw misfit;
    }
    case 'form': {
      if (card.kind !== 'form') throw misfit;
      const given = new Map(Object.entries(reply.content));
      return { type: 'form', content: formContent(formFields(card.schema), ({ name }) => given.get(name)) };
    }
    case 'in-chat':
      if (card.kind !== 'permission' && card.kind !== 'plan') return reply;
      throw misfit;
    default:
      throw misfit;
  }
}

export function verdictOf(card: Card, reply: Reply): Verdict {
  switch (reply.type) {
    case 'answers': {
      const questions = card.kind === 'question' ? card.questions.map(({ question }) => ({ question })) : [];
      return { type: 'answered', questions, answers: reply.answers };
    }
    case 'option': {
      const label = card.options.find(({ id }) => id === reply.optionId)?.label ?? '';
      return { type: 'chose', label, isEdited: reply.input !== undefined };
    }
    case 'form':
      return { type: 'form-sent' };
    case 'in-chat':
      return { type: card.kind === 'question' ? 'asks-in-text' : 'left-unanswered' };
    case 'refuse':
      return { type: 'refused', message: reply.message };
  }
}
