import { oneLine } from '../../../lib/text.ts';
import type { Reply } from '../../../model/cards.ts';
import { type Answer, describeAnswers, type Question } from '../../../model/questions.ts';

// Text in a question's box is an answer only when the user sends it as one. By any other way out it is a remark.

/** Enough to tell a card's questions apart. */
const QUOTED_LENGTH = 200;

/** All that is on a half-filled card, in a form that cannot be taken for a finished answer. */
export function wordsSoFar(questions: Question[], answers: Answer[]): string {
  const picks = describeAnswers(
    questions.map(({ question }) => ({ question: oneLine(question, QUOTED_LENGTH) })),
    answers.map(({ picked }) => ({ picked })),
  );
  return [...remarks(questions, answers), ...picks.map((pick) => `Picked so far: ${pick}`)].join('\n');
}

export function discussReply(questions: Question[], answers: Answer[]): Reply {
  if (remarks(questions, answers).length === 0) return { type: 'in-chat', answers };
  return { type: 'refuse', message: `Discuss this in chat before I answer.\n${wordsSoFar(questions, answers)}` };
}

export function declineReply(questions: Question[], answers: Answer[]): Reply {
  return { type: 'refuse', message: remarks(questions, answers).join('\n') || undefined };
}

function remarks(questions: Question[], answers: Answer[]): string[] {
  return questions.flatMap(({ question }, index) => {
    const text = answers[index]?.text?.trim();
    if (!text) return [];
    return questions.length > 1 ? `On "${oneLine(question, QUOTED_LENGTH)}": ${text}` : text;
  });
}
