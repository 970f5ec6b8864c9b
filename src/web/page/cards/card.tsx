import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hasCode, messageOf } from '../../../lib/errors.ts';
import { printable } from '../../../lib/text.ts';
import type { Card } from '../../../model/cards.ts';
import { Code } from '../content/code.tsx';
import { Markdown } from '../content/markdown.tsx';
import { CallDetails, titleOf } from '../content/tool-row.tsx';
import { Problem } from '../controls/messages.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import type { Answering } from './answering.ts';
import { Decision } from './decision.tsx';
import { QuestionForm } from './question-form.tsx';
import { ServerForm } from './server-form.tsx';
import { Steady } from './steady.tsx';

const KIND_NAMES: Record<Card['kind'], string> = {
  question: 'Question',
  permission: 'Permission',
  plan: 'Plan',
  form: 'Form',
  dialog: 'Claude Code asks',
};

export function CardView({ card, session }: { card: Card; session: RemoteSession }): VNode {
  const { cardDrafts, timeline } = session;
  const [isSent, setSent] = useState(false);
  const [problem, setProblem] = useState<string>();

  const answering: Answering = {
    kept: () => cardDrafts.valueFor(card.id),
    keep: (value, words) => cardDrafts.set({ cardId: card.id, value, words }),
    reply: (reply, leavesDraft) => {
      setSent(true);
      setProblem(undefined);
      session.report(undefined);
      const sent = session.request({ type: 'reply', cardId: card.id, reply });
      (leavesDraft ? sent : cardDrafts.sendWith(card.id, sent)).catch((error: unknown) => {
        setSent(false);
        // A card that is about to go would take the news with it, and a lost connection has its own banner.
        const staysOpen = hasCode(error, 'invalid-input') && session.timeline.cards.some(({ id }) => id === card.id);
        if (staysOpen) setProblem(messageOf(error));
        else session.report(messageOf(error));
      });
    },
  };

  const standsAbove = timeline.endsWith(card.explanation) && !timeline.explainedLate.has(card.id);
  return (
    <section class={`card ${card.kind}-card`} aria-label={KIND_NAMES[card.kind]} data-card={card.id}>
      <p class="card-kind">
        {KIND_NAMES[card.kind]}
        {card.askedBy && ` · from ${card.askedBy}`}
      </p>
      {!standsAbove && card.explanation && <Markdown text={card.explanation} />}
      {card.warning && <p class="notice warning">{card.warning}</p>}
      {card.kind !== 'question' && <h2>{headingOf(card)}</h2>}
      <fieldset disabled={isSent || session.phase !== 'live'}>
        <Steady class="card-body">
          <Body card={card} answering={answering} />
        </Steady>
      </fieldset>
      <Problem text={problem} />
    </section>
  );
}

/** A command's title is the command, which the card shows in full just below. */
function headingOf(card: Card): string {
  if (card.kind !== 'permission') return printable(card.title);
  return card.call.shell ? 'Run this command?' : printable(titleOf({ ...card.call, title: card.title }));
}

function Body({ card, answering }: { card: Card; answering: Answering }): VNode {
  switch (card.kind) {
    case 'question':
      return <QuestionForm questions={card.questions} answering={answering} />;
    case 'form':
      return <ServerForm card={card} answering={answering} />;
    case 'permission':
      return (
        <Decision options={card.options} answering={answering} feedback="Or say what to do instead">
          <CallDetails call={card.call} />
        </Decision>
      );
    case 'plan':
      return (
        <Decision options={card.options} answering={answering} feedback="Or say what to change">
          <Markdown text={card.plan} />
        </Decision>
      );
    case 'dialog':
      return (
        <Decision options={card.options} answering={answering}>
          <Code text={card.text} />
        </Decision>
      );
  }
}
