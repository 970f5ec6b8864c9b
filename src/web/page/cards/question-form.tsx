import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import type { PreferenceScope } from '../../../model/cards.ts';
import { type Answer, answerText, type Question } from '../../../model/questions.ts';
import { Code } from '../content/code.tsx';
import { TextBox } from '../controls/text-box.tsx';
import type { Answering } from './answering.ts';
import { declineReply, discussReply, wordsSoFar } from './question-replies.ts';
import { Steady } from './steady.tsx';

interface Filled {
  answers: Answer[];
  remember?: PreferenceScope;
}

/**
 * Nothing is picked beforehand, so nothing reaches Claude that the user did not choose. It is no `form`, which Enter
 * on an option would submit.
 */
export function QuestionForm({ questions, answering }: { questions: Question[]; answering: Answering }): VNode {
  const { kept, keep, reply } = answering;
  const current = (): Filled => kept<Filled>() ?? { answers: questions.map(() => ({ picked: [] })) };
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
          onAnswer={(answer) => change({ answers: current().answers.with(index, answer) })}
        />
      ))}
      <Remember scope={remember} onScope={(scope) => change({ remember: scope })} plural={questions.length > 1} />
      <Steady class="actions">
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
      </Steady>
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
  onAnswer(answer: Answer): void;
}

function QuestionFields({ question: asked, answer, onAnswer }: FieldsProps): VNode {
  const { question, header, multiSelect, options } = asked;
  const group = useId();
  const { picked, text = '' } = answer;
  const toggle = (label: string): void => {
    const isPicked = (other: string): boolean => (other === label) !== picked.includes(other);
    onAnswer({ text, picked: multiSelect ? options.map((option) => option.label).filter(isPicked) : [label] });
  };
  const preview = options.find(({ label }) => picked.includes(label))?.preview;
  return (
    <fieldset class="question">
      <legend dir="auto">
        {header && <span class="question-header">{header}</span>}
        <span class="verbatim">{question}</span>
      </legend>
      {options.map(({ label, description }, index) => (
        <label key={label} class="choice">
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
      ))}
      {preview && <Code text={preview} />}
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
