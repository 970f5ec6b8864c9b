import type { VNode } from 'preact';
import { describeAnswers, type StoredAnswer } from '../../../model/questions.ts';
import { Problem } from '../controls/messages.tsx';
import { useList } from '../remote/remote-list.ts';
import { useAction } from '../state/use-action.ts';
import { type Answer, useAnswer } from '../state/use-answer.ts';

export function useStoredAnswers(): Answer<StoredAnswer[]> {
  const list = useList();
  return useAnswer(list.isConnected && (() => list.request({ type: 'stored-answers' })), [list.edits]);
}

/** The notice that Claude was answered without a card. */
export function StoredAnswersUsed({ answers }: { answers: StoredAnswer[] }): VNode {
  const stored = useStoredAnswers().value;
  const isStill = (used: StoredAnswer): boolean =>
    stored?.some((answer) => answer.project === used.project && wordsOf(answer) === wordsOf(used)) ?? true;
  return (
    <>
      {answers.map((answer) => (
        <div key={answer.question} class="stored-answer">
          <p class="notice">Used your stored preference {wordsOf(answer)}.</p>
          {isStill(answer) ? <Forget answer={answer} /> : <small>Forgotten</small>}
        </div>
      ))}
    </>
  );
}

export function Forget({ answer, disabled }: { answer: StoredAnswer; disabled?: boolean }): VNode {
  const list = useList();
  const { isBusy, problem, run } = useAction();
  return (
    <>
      <button type="button" class="quiet" disabled={disabled || isBusy} onClick={() => run(() => list.forget(answer))}>
        Forget
      </button>
      <Problem text={problem} />
    </>
  );
}

function wordsOf(answer: StoredAnswer): string {
  return describeAnswers([answer], [answer]).join('');
}
