import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { hasCode, messageOf } from '../../../lib/errors.ts';
import { printable } from '../../../lib/text.ts';
import type { Card, Reply } from '../../../model/cards.ts';
import { Code } from '../content/code.tsx';
import { Markdown } from '../content/markdown.tsx';
import { CallDetails } from '../content/tool-row.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import { Decision } from './decision.tsx';
import { QuestionForm } from './question-form.tsx';
import { ServerForm } from './server-form.tsx';

/** A card can appear under a finger that is on its way down, as in a double tap on the card before it. */
const ARMING_MS = 400;

const KIND_NAMES: Record<Card['kind'], string> = {
  question: 'Question',
  permission: 'Permission',
  plan: 'Plan',
  form: 'Form',
  dialog: 'Claude Code asks',
};

interface Props {
  card: Card;
  session: RemoteSession;
  /** Whether the card's explanation stands right above it. If not, the card repeats it. */
  explained: boolean;
}

export function CardView({ card, session, explained }: Props): VNode {
  const [stage, setStage] = useState<'arming' | 'open' | 'sent'>('arming');
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setStage('open'), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);

  const reply = (answer: Reply): void => {
    setStage('sent');
    setProblem(undefined);
    session.request({ type: 'reply', cardId: card.id, reply: answer }).catch((error: unknown) => {
      // A card that was answered elsewhere is about to go, and would take the news with it.
      if (hasCode(error, 'already-answered')) return session.report(messageOf(error));
      setProblem(messageOf(error));
      setStage('open');
    });
  };

  return (
    <section class={`card ${card.kind}-card`} aria-label={KIND_NAMES[card.kind]}>
      <p class="card-kind">
        {KIND_NAMES[card.kind]}
        {card.askedBy && ` · from ${card.askedBy}`}
      </p>
      {!explained && card.explanation && <Markdown text={card.explanation} />}
      {card.warning && <p class="notice warning">{card.warning}</p>}
      {card.kind !== 'question' && <h2>{headingOf(card)}</h2>}
      <fieldset class="card-body" disabled={stage !== 'open' || session.phase !== 'live'}>
        <Body card={card} reply={reply} />
      </fieldset>
      {problem && (
        <p class="notice error" role="alert">
          {problem}
        </p>
      )}
    </section>
  );
}

/** A command's title is the command, which the card shows in full just below. */
function headingOf(card: Card): string {
  return card.kind === 'permission' && card.call.shell ? 'Run this command?' : printable(card.title);
}

function Body({ card, reply }: { card: Card; reply(answer: Reply): void }): VNode {
  switch (card.kind) {
    case 'question':
      return <QuestionForm questions={card.questions} reply={reply} />;
    case 'form':
      return <ServerForm card={card} reply={reply} />;
    case 'permission':
      return (
        <Decision options={card.options} reply={reply} feedback="Or tell Claude what to do instead">
          <CallDetails call={card.call} />
        </Decision>
      );
    case 'plan':
      return (
        <Decision options={card.options} reply={reply} feedback="Or tell Claude what to change">
          <Markdown text={card.plan} />
        </Decision>
      );
    case 'dialog':
      return (
        <Decision options={card.options} reply={reply}>
          <Code text={card.text} />
        </Decision>
      );
  }
}
