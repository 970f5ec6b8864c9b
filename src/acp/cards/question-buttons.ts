import type { ToolCall } from '@agentclientprotocol/sdk/unstable';
import { codeBlock } from '../../lib/text.ts';
import type { QuestionCard, Reply } from '../../model/cards.ts';
import { type Answer, answerText, type Question } from '../../model/questions.ts';
import { fitsTitle, plainText, textContent, withOutcome } from '../updates/content.ts';
import { type Asking, cautions } from './asking.ts';
import { type Button, betweenHarmless, choose, type ShowMenu } from './buttons.ts';

/** A press that leaves the card open: on to the next question, or the same one with other boxes ticked. */
interface Step {
  type: 'next' | 'again';
  picked: string[];
}

/** Asks a question at a time. A multi-select comes back after each tick, until the user is done with it. */
export async function askQuestionsWithButtons(
  show: ShowMenu,
  asking: Asking<QuestionCard>,
): Promise<Reply | undefined> {
  const { card, calls } = asking;
  calls.standInFor(card.call.id);
  const answers: Answer[] = [];
  for (const [index, question] of card.questions.entries()) {
    let step: Step = { type: 'again', picked: [] };
    for (let round = 1; step.type === 'again'; round++) {
      const buttons = questionButtons(question, step.picked, answers, index === card.questions.length - 1);
      const meaning = await choose(show, asking, questionCall(card, question, round), buttons);
      if (!meaning) return anyGiven(answers) ? { type: 'in-chat', answers } : undefined;
      if (meaning.type === 'refuse' && !meaning.message && !meaning.interrupt) return finish(card, answers);
      if (!('picked' in meaning)) return meaning;
      step = meaning;
    }
    answers.push({ picked: step.picked });
  }
  return finish(card, answers);
}

/** Skipping keeps what was answered. Skipping everything is a refusal. */
function finish({ questions }: QuestionCard, answers: Answer[]): Reply {
  if (!anyGiven(answers)) return { type: 'refuse' };
  return { type: 'answers', answers: questions.map((_, index) => answers[index] ?? { picked: [] }) };
}

function anyGiven(answers: Answer[]): boolean {
  return answers.some(answerText);
}

function questionButtons(
  { question, options, multiSelect }: Question,
  picked: string[],
  answers: Answer[],
  isLast: boolean,
): Button<Step | Reply>[] {
  const labels = options.map(({ label }) => label);
  const button = (optionId: string, name: string, means: Step, titleAfter?: string): Button<Step> => {
    return { optionId, name, kind: 'allow_once', means, titleAfter };
  };
  const choices = labels.map((label, index) => {
    if (!multiSelect) return button(`option-${index + 1}`, label, { type: 'next', picked: [label] });
    const toggled = labels.filter((other) => picked.includes(other) !== (other === label));
    const [box, done] = picked.includes(label) ? ['☑', 'Unticked'] : ['☐', 'Ticked'];
    return button(`option-${index + 1}`, `${box} ${label}`, { type: 'again', picked: toggled }, `${done} ${label}`);
  });
  const answered = withOutcome(question, picked.join(', '));
  if (picked.length > 0)
    choices.push(button('done', `Done (${picked.length} selected)`, { type: 'next', picked }, answered));
  if (!isLast) choices.push(button('skip', 'Skip this question', { type: 'next', picked: [] }));
  const refusal = isLast ? 'Skip this question' : 'Leave the rest unanswered';
  return [
    ...betweenHarmless(choices, 'Answer in chat instead', { type: 'in-chat', answers }),
    { optionId: 'refuse', name: refusal, kind: 'reject_once', means: { type: 'refuse' } },
  ];
}

/** A question's call has no `kind`, which Paseo would list in place of the question. */
function questionCall(card: QuestionCard, question: Question, round: number): ToolCall {
  const number = card.questions.indexOf(question) + 1;
  const position = card.questions.length > 1 ? ` (${number} of ${card.questions.length})` : '';
  const options = question.options.map(({ label, description, preview }) => {
    return `- ${label}${description && `: ${description}`}${preview ? `\n\n${codeBlock(preview)}\n` : ''}`;
  });
  const hint = question.multiSelect ? ['Tick all that apply, then press Done.'] : [];
  const whole = fitsTitle(question.question) ? [] : [question.question];
  const text = [...cautions(card).map(plainText), ...whole, options.join('\n'), ...hint].join('\n\n');
  return {
    toolCallId: `${card.id}${number > 1 ? `-${number}` : ''}${round > 1 ? `-pick-${round}` : ''}`,
    title: `${question.question}${position}`,
    status: 'pending',
    content: [textContent(text)],
    rawInput: { questions: card.questions },
  };
}
