import type { VNode } from 'preact';
import type { StoredAnswer } from '../../../model/questions.ts';
import { answerNote, answerText } from '../../../model/questions.ts';
import { Forget, useStoredAnswers } from '../content/stored-answers.tsx';
import { Problem } from '../controls/messages.tsx';
import { Screen } from '../controls/screen.tsx';
import { Switch } from '../controls/switch.tsx';
import { pushState, turnPushOff, turnPushOn, whyNoPush } from '../push/notifications.ts';
import { useList } from '../remote/remote-list.ts';
import { useAction, useAnswer } from '../state/hooks.ts';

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
  const { value: state } = useAnswer(list.isConnected && !isBusy && (() => pushState(list)), []);
  const obstacle = whyNoPush();
  return (
    <section aria-label="Notifications">
      <h2>Notifications</h2>
      <Switch
        label="Notify this device"
        about="When Claude has waited for you, or a long turn ends. They pass, encrypted, through your browser's push service."
        isOn={state === 'on'}
        disabled={obstacle !== undefined || state === undefined || isBusy}
        onChange={(wanted) => run(() => (wanted ? turnPushOn(list) : turnPushOff(list)))}
      />
      {state === 'dropped' && (
        <p class="notice warning">
          The push service has refused this device's notifications. Turn them on to subscribe anew.
        </p>
      )}
      {obstacle && <p class="notice warning">{obstacle}</p>}
      <Problem text={problem} />
    </section>
  );
}

function StoredAnswers(): VNode {
  const { value: stored, problem } = useStoredAnswers();
  const keyOf = ({ project, question }: StoredAnswer): string => `${project ?? ''}\n${question}`;
  // A forgotten answer keeps its place, so that no other slides under the finger.
  const byKey = new Map([...useList().forgotten, ...(stored ?? [])].map((answer) => [keyOf(answer), answer]));
  const answers = stored && [...byKey.values()].sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  return (
    <section aria-label="Stored answers">
      <h2>Stored answers</h2>
      <Problem text={problem} />
      {answers?.length === 0 && <p class="notice">None yet. Tick “Remember this answer” on a question to store one.</p>}
      {answers?.map((answer) => (
        <div key={keyOf(answer)} class="stored-answer">
          <p>
            <span class="verbatim">{answer.question}</span>
            <strong>{[answerText(answer), answerNote(answer)].filter(Boolean).join(' · ')}</strong>
            <small>{answer.project ?? 'Everywhere'}</small>
          </p>
          <Forget answer={answer} stored={stored ?? []} />
        </div>
      ))}
    </section>
  );
}
