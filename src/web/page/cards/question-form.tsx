import { Fragment, type VNode } from 'preact';
import { useId } from 'preact/hooks';
import { oneLine } from '../../../lib/text.ts';
import type { PreferenceScope, QuestionCard, Reply } from '../../../model/cards.ts';
import {
  type Answer,
  answerText,
  describeAnswers,
  isSameAnswer,
  plainlyQuoted,
  type Question,
} from '../../../model/questions.ts';
import { Code } from '../content/code.tsx';
import { TextBox } from '../controls/text-box.tsx';
import type { Answering } from './decision.tsx';
import { TapGuard } from './tap-guard.tsx';

/** Enough to tell a card's questions apart. */
const QUOTED_LENGTH = 200;

interface Filled {
  answers: Answer[];
  remember?: PreferenceScope;
}

/**
 * Only stored answers are picked beforehand, so nothing reaches Claude that the user did not choose. It is no `form`, which Enter
 * on an option would submit.
 */
export function QuestionForm({
  card: { questions, stored },
  answering,
}: {
  card: QuestionCard;
  answering: Answering;
}): VNode {
  const { kept, keep, reply } = answering;
  const current = (): Filled => kept<Filled>() ?? { answers: stored ?? questions.map(() => ({ picked: [] })) };
  const change = (part: Partial<Filled>): void => {
    const filled = { ...current(), ...part };
    keep(filled, wordsSoFar(questions, filled.answers));
  };
  const { answers, remember } = current();
  const answered = answers.filter(answerText).length;
  const skipped = questions.length - answered;
  const hasPicks = answers.some(({ picked }) => picked.length > 0);
  return (
    <>
      {questions.map((question, index) => (
        <QuestionFields
          key={index}
          question={question}
          answer={answers[index] ?? { picked: [] }}
          stored={stored?.[index]}
          onAnswer={(answer) => change({ answers: current().answers.with(index, answer) })}
        />
      ))}
      <Remember scope={remember} onScope={(scope) => change({ remember: scope })} plural={questions.length > 1} />
      <TapGuard class="actions">
        {questions.length > 1 && <WhatIsSent questions={questions} answers={answers} />}
        <button
          type="button"
          class="primary"
          disabled={answered === 0}
          onClick={() => reply({ type: 'answers', answers, remember })}
        >
          {answered > 0 && skipped > 0 ? `Send ${answered}, skip ${skipped}` : 'Answer'}
        </button>
        <button type="button" onClick={() => reply(discussReply(questions, answers))}>
          Discuss in chat
        </button>
        <button type="button" onClick={() => reply(declineReply(questions, answers), hasPicks)}>
          Decline
        </button>
      </TapGuard>
    </>
  );
}

/** One line for each question whatever it holds, so that the buttons below stay where they are. */
function WhatIsSent({ questions, answers }: { questions: Question[]; answers: Answer[] }): VNode {
  return (
    <ul class="what-is-sent" aria-label="What will be sent">
      {questions.map(({ header, question }, index) => {
        const words = answerText(answers[index] ?? { picked: [] });
        return (
          <li key={index} class={words ? undefined : 'skipped'}>
            {`${header || question}: ${words || 'will be skipped'}`}
          </li>
        );
      })}
    </ul>
  );
}

interface FieldsProps {
  question: Question;
  answer: Answer;
  stored: Answer | undefined;
  onAnswer(answer: Answer): void;
}

function QuestionFields({ question: asked, answer, stored, onAnswer }: FieldsProps): VNode {
  const { question, header, multiSelect, options } = asked;
  const group = useId();
  const { picked, text = '' } = answer;
  const toggle = (label: string): void => {
    const isPicked = (other: string): boolean => (other === label) !== picked.includes(other);
    onAnswer({ text, picked: multiSelect ? options.map((option) => option.label).filter(isPicked) : [label] });
  };
  return (
    <fieldset class="question">
      <legend dir="auto">
        {header && <span class="question-header">{header}</span>}
        <span class="verbatim">{question}</span>
      </legend>
      {stored && answerText(stored) && isSameAnswer(stored, answer) && <small>This is your stored answer.</small>}
      {options.map(({ label, description, preview }, index) => (
        <Fragment key={label}>
          <label class="choice">
            <input
              {...(multiSelect ? { type: 'checkbox' } : { type: 'radio' })}
              name={group}
              checked={picked.includes(label)}
              aria-labelledby={`${group}-${index}`}
              aria-describedby={`${group}-${index}-about`}
              onChange={() => toggle(label)}
            />
            <span dir="auto">
              <strong id={`${group}-${index}`}>{label}</strong>
              <small id={`${group}-${index}-about`}>{description}</small>
            </span>
          </label>
          {preview && <Code text={preview} />}
        </Fragment>
      ))}
      <div class="own-words">
        <TextBox
          label={picked.length > 0 ? 'Note' : 'Your own answer'}
          placeholder={picked.length > 0 ? 'Add a note' : 'Or write your own answer'}
          value={text}
          onValue={(value) => onAnswer({ picked, text: value })}
        />
        {picked.length > 0 && (
          <button type="button" class="quiet" onClick={() => onAnswer({ picked: [], text })}>
            Clear choice
          </button>
        )}
      </div>
    </fieldset>
  );
}

interface RememberProps {
  scope: PreferenceScope | undefined;
  plural: boolean;
  onScope(scope: PreferenceScope | undefined): void;
}

function Remember({ scope, plural, onScope }: RememberProps): VNode {
  return (
    <div class="remember">
      <label>
        <input type="checkbox" checked={scope !== undefined} onChange={() => onScope(scope ? undefined : 'project')} />
        {plural ? 'Remember these answers' : 'Remember this answer'}
      </label>
      {scope && (
        <select
          aria-label="Where to remember"
          value={scope}
          onChange={({ currentTarget }) => onScope(currentTarget.value === 'global' ? 'global' : 'project')}
        >
          <option value="project">in this project</option>
          <option value="global">everywhere</option>
        </select>
      )}
    </div>
  );
}

// What is picked or typed is an answer only when the user sends it as one. By any other way out it is a remark.

/** All that is on a half-filled card, in a form that cannot be taken for a finished answer. */
function wordsSoFar(questions: Question[], answers: Answer[]): string {
  const picks = describeAnswers(
    questions.map(({ question }) => ({ question: oneLine(question, QUOTED_LENGTH) })),
    answers.map(({ picked }) => ({ picked })),
    plainlyQuoted,
  );
  return [...remarks(questions, answers), ...picks.map((pick) => `Picked so far: ${pick}`)].join('\n');
}

function discussReply(questions: Question[], answers: Answer[]): Reply {
  if (remarks(questions, answers).length === 0) return { type: 'in-chat' };
  return { type: 'refuse', message: `Discuss this in chat before I answer.\n${wordsSoFar(questions, answers)}` };
}

function declineReply(questions: Question[], answers: Answer[]): Reply {
  return { type: 'refuse', message: remarks(questions, answers).join('\n') || undefined };
}

function remarks(questions: Question[], answers: Answer[]): string[] {
  return questions.flatMap(({ question }, index) => {
    const text = answers[index]?.text?.trim();
    if (!text) return [];
    return questions.length > 1 ? `On "${oneLine(question, QUOTED_LENGTH)}": ${text}` : text;
  });
}
