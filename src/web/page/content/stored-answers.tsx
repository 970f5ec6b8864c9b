import type { VNode } from 'preact';
import { describeAnswers, isSameAnswer, plainlyQuoted, type StoredAnswer } from '../../../model/questions.ts';
import { Problem } from '../controls/messages.tsx';
import { useList } from '../remote/remote-list.ts';
import { type Answer, useAction, useAnswer, useSettled } from '../state/hooks.ts';

export function useStoredAnswers(): Answer<StoredAnswer[]> {
  const list = useList();
  return useAnswer(list.isConnected && (() => list.request({ type: 'stored-answers' })), [list.edits]);
}

/** The notice that Claude was answered without a card. */
export function StoredAnswersUsed({ answers }: { answers: StoredAnswer[] }): VNode {
  const stored = useStoredAnswers().value ?? answers;
  return (
    <div>
      {answers.map((answer) => (
        <div key={answer.question} class="stored-answer">
          <p class="notice">Used your stored preference {describeAnswers([answer], [answer], plainlyQuoted)}.</p>
          <Forget answer={answer} stored={stored} />
        </div>
      ))}
    </div>
  );
}

/** Forgets an answer that is among those `stored`, and undoes that. */
export function Forget({ answer, stored }: { answer: StoredAnswer; stored: StoredAnswer[] }): VNode {
  const list = useList();
  const { isBusy, problem, run } = useAction();
  const isStored = stored.some((other) => isSameStored(other, answer));
  const isSettled = useSettled(String(isStored));
  const toggle = (): Promise<void> => run(() => (isStored ? list.forget(answer) : list.restore(answer)));
  return (
    <>
      {!isStored && <small>Forgotten</small>}
      {(isStored || list.forgotten.some((other) => isSameStored(other, answer))) && (
        <button type="button" class="quiet" disabled={isBusy || !isSettled} onClick={toggle}>
          {isStored ? 'Forget' : 'Undo'}
        </button>
      )}
      <Problem text={problem} />
    </>
  );
}

function isSameStored(a: StoredAnswer, b: StoredAnswer): boolean {
  return a.project === b.project && a.question === b.question && isSameAnswer(a, b);
}
