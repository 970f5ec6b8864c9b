import type { VNode } from 'preact';
import { answerNote, answerText } from '../../../model/questions.ts';
import { Forget, useStoredAnswers } from '../content/stored-answers.tsx';
import { Problem } from '../controls/messages.tsx';
import { Screen } from '../controls/screen.tsx';
import { Switch } from '../controls/switch.tsx';
import { isPushOn, turnPushOff, turnPushOn, whyNoPush } from '../push/notifications.ts';
import { useList } from '../remote/remote-list.ts';
import { useAction } from '../state/use-action.ts';
import { useAnswer } from '../state/use-answer.ts';
import { useSettled } from '../state/use-settled.ts';

export function SettingsScreen(): VNode {
  return (
    <Screen title="Settings">
      <Notifications />
      <StoredAnswers />
    </Screen>
  );
}

function Notifications(): VNode {
  const list = useList();
  const { isBusy, problem, run } = useAction();
  const { value: isOn } = useAnswer(list.isConnected && !isBusy && (() => isPushOn(list)), []);
  const obstacle = whyNoPush();
  return (
    <section aria-label="Notifications">
      <h2>Notifications</h2>
      <Switch
        label="Notify this device"
        about="When Claude has waited for you, or a long turn ends. They pass, encrypted, through your browser's push service."
        isOn={isOn === true}
        disabled={obstacle !== undefined || isOn === undefined || isBusy}
        onChange={(wanted) => run(() => (wanted ? turnPushOn(list) : turnPushOff(list)))}
      />
      {obstacle && <p class="notice warning">{obstacle}</p>}
      <Problem text={problem} />
    </section>
  );
}

function StoredAnswers(): VNode {
  const { value: answers, problem } = useStoredAnswers();
  const isSettled = useSettled(answers?.length ?? 0);
  return (
    <section aria-label="Stored answers">
      <h2>Stored answers</h2>
      <Problem text={problem} />
      {answers?.length === 0 && <p class="notice">None yet. Tick “Remember this answer” on a question to store one.</p>}
      {answers?.map((answer) => (
        <div key={`${answer.project} ${answer.question}`} class="stored-answer">
          <p>
            <span class="verbatim">{answer.question}</span>
            <strong>{[answerText(answer), answerNote(answer)].filter(Boolean).join(' · ')}</strong>
            <small>{answer.project ?? 'Everywhere'}</small>
          </p>
          <Forget answer={answer} disabled={!isSettled} />
        </div>
      ))}
    </section>
  );
}
