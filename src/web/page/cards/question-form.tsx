import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { PreferenceScope, Reply } from '../../../model/cards.ts';
import { type Answer, answerText, type Question } from '../../../model/questions.ts';
import { Code } from '../content/code.tsx';
import { TextBox } from '../controls/text-box.tsx';

/** Nothing is picked beforehand, so nothing reaches Claude that the user did not choose. */
export function QuestionForm({ questions, reply }: { questions: Question[]; reply(answer: Reply): void }): VNode {
  const [answers, setAnswers] = useState<Answer[]>(() => questions.map(() => ({ picked: [] })));
  const [remember, setRemember] = useState<PreferenceScope>();
  const answered = answers.filter(answerText).length;
  const submit = (event: Event): void => {
    event.preventDefault();
    reply({ type: 'answers', answers, remember });
  };
  return (
    <form onSubmit={submit}>
      {questions.map((question, index) => (
        <QuestionFields
          key={index}
          question={question}
          answer={answers[index] ?? { picked: [] }}
          onAnswer={(answer) => setAnswers((earlier) => earlier.with(index, answer))}
        />
      ))}
      <Remember scope={remember} onScope={setRemember} plural={questions.length > 1} />
      <div class="actions">
        <button type="submit" class="primary" disabled={answered === 0}>
          {answered > 0 && answered < questions.length ? `Answer ${answered} of ${questions.length}` : 'Answer'}
        </button>
        <button type="button" onClick={() => reply({ type: 'in-chat', answers })}>
          Discuss in chat
        </button>
        <button type="button" onClick={() => reply({ type: 'refuse' })}>
          Decline
        </button>
      </div>
    </form>
  );
}

interface FieldsProps {
  question: Question;
  answer: Answer;
  onAnswer(answer: Answer): void;
}

function QuestionFields({ question: { question, multiSelect, options }, answer, onAnswer }: FieldsProps): VNode {
  const group = useId();
  const { picked, text = '' } = answer;
  const toggle = (label: string): void => {
    const isPicked = (other: string): boolean => (other === label) !== picked.includes(other);
    onAnswer({ text, picked: multiSelect ? options.map((option) => option.label).filter(isPicked) : [label] });
  };
  const preview = options.find(({ label }) => picked.includes(label))?.preview;
  return (
    <fieldset class="question">
      <legend dir="auto">{question}</legend>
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
