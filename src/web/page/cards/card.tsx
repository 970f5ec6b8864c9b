import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hasCode, messageOf } from '../../../lib/errors.ts';
import { printable } from '../../../lib/text.ts';
import type { Card, DialogCard } from '../../../model/cards.ts';
import { verdictOf } from '../../../model/replies/check-reply.ts';
import { Code } from '../content/code.tsx';
import { Markdown } from '../content/markdown.tsx';
import { CallDetails, titleOf } from '../content/tool-row.tsx';
import { Problem } from '../controls/messages.tsx';
import { Disconnected } from '../remote/link.ts';
import type { RemoteSession } from '../remote/remote-session.ts';
import { useSettled } from '../state/hooks.ts';
import type { Answering } from './decision.tsx';
import { Decision } from './decision.tsx';
import { QuestionForm } from './question-form.tsx';
import { ServerForm } from './server-form.tsx';
import { TapGuard } from './tap-guard.tsx';

const LOST_ANSWER = 'The connection was lost before your answer arrived, so Claude still waits. Send it again.';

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
    kept: <Value,>() => cardDrafts.find(card.id)?.value as Value | undefined,
    keep: (value, words) => cardDrafts.change(card.id, { value, words, sent: undefined }),
    reply: async (reply, leavesDraft) => {
      setSent(true);
      setProblem(undefined);
      session.report(undefined);
      cardDrafts.change(card.id, { sent: leavesDraft ? { type: 'left-unanswered' } : verdictOf(card, reply) });
      try {
        await session.request({ type: 'reply', cardId: card.id, reply });
        if (!leavesDraft) cardDrafts.remove(card.id);
      } catch (error) {
        setSent(false);
        if (error instanceof Disconnected) return;
        cardDrafts.change(card.id, { sent: undefined });
        // A card that is about to go would take the news with it.
        const staysOpen = hasCode(error, 'invalid-input') && session.timeline.cards.some(({ id }) => id === card.id);
        if (staysOpen) setProblem(messageOf(error));
        else session.report(messageOf(error));
      }
    },
  };
  // A reply that did arrive closes the card just after the page is back.
  const isUnanswered = !isSent && session.phase === 'live' && cardDrafts.find(card.id)?.sent !== undefined;
  const wasLost = useSettled(String(isUnanswered)) && isUnanswered;
  const standsAbove = timeline.endsWith(card.explanation) && !timeline.explainedLate.has(card.id);
  return (
    <section class={`card ${card.kind}-card`} aria-label={KIND_NAMES[card.kind]} data-card={card.id}>
      <p class="card-kind">
        {KIND_NAMES[card.kind]}
        {card.askedBy && ` · from ${card.askedBy}`}
      </p>
      {!standsAbove && card.explanation && <Markdown text={card.explanation} />}
      {card.warning && <p class="notice warning">{card.warning}</p>}
      {wasLost && <Problem text={LOST_ANSWER} />}
      {card.kind !== 'question' && <h2>{headingOf(card)}</h2>}
      <fieldset disabled={isSent || session.phase !== 'live'}>
        <TapGuard class="card-body">
          <Body card={card} answering={answering} />
        </TapGuard>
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

/** A dialog's lines without the heading, the margins and the gaps that a terminal gave them. */
function asProse({ title, text }: DialogCard): string {
  const lines = printable(text)
    .split('\n')
    .map((line) => line.trim());
  return lines.filter((line) => line && line !== title).join('\n');
}

function Body({ card, answering }: { card: Card; answering: Answering }): VNode {
  switch (card.kind) {
    case 'question':
      return <QuestionForm card={card} answering={answering} />;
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
          {card.isTrust ? <p class="verbatim">{asProse(card)}</p> : <Code text={card.text} />}
        </Decision>
      );
  }
}
