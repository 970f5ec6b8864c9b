import { randomUUID } from 'node:crypto';
import type { HookOf } from '../../claude/hooks/payloads.ts';
import { answerElicitation, type ElicitationAction, type HookReply, passThrough } from '../../claude/hooks/replies.ts';
import { pending } from '../../lib/waiting.ts';
import type { FormCard, Reply } from '../../model/cards.ts';
import type { SessionParts } from '../parts.ts';
import { CANCELLED } from '../turn/turn-state.ts';
import { drainUntilRecorded } from './await-text.ts';
import { passOnRefusal } from './notes-for-model.ts';

/** Turns an MCP server's elicitation into a card. */
export async function askForm(
  parts: SessionParts,
  hook: HookOf<'Elicitation'>,
  hungUp: AbortSignal,
): Promise<HookReply> {
  const { audience, cards, conversation, supervisor, turns } = parts;
  const cancelled = answerElicitation({ action: 'cancel' });
  if (turns.phase === 'cancelling') return cancelled;
  // Claude shows its own form only once this hook has passed.
  if (audience.isAllTerminals) return passThrough();

  const over = AbortSignal.any(turns.phase === 'idle' ? [hungUp] : [hungUp, turns.signal]);
  await drainUntilRecorded(conversation, conversation.calls.at('released', 'allowed'), over);
  if (over.aborted) return cancelled;

  const card = formCard(hook, conversation.explanation);
  const answer = pending<HookReply>();
  const leave = (outcome: string, reply: HookReply): void => {
    cards.withdraw(card.id, outcome);
    answer.resolve(reply);
  };
  over.addEventListener('abort', () => leave('Claude no longer waits for this form.', cancelled));
  const stopListening = supervisor.claude?.keyboard.typed.on(() =>
    leave("It has moved to Claude's own form in the terminal.", passThrough()),
  );
  cards.raise(card, {
    settle: (reply) => {
      passOnRefusal(parts, reply, true);
      answer.resolve(answerElicitation(actionFor(reply)));
      if (reply.type === 'refuse' && reply.interrupt) turns.tell({ type: 'cancel', outcome: CANCELLED });
      return undefined;
    },
  });
  return answer.promise.finally(stopListening);
}

function formCard(
  { mcp_server_name, message, url, requested_schema }: HookOf<'Elicitation'>,
  explanation: string,
): FormCard {
  return {
    kind: 'form',
    id: `form-${randomUUID().slice(0, 8)}`,
    title: `${mcp_server_name} asks for input`,
    explanation,
    server: mcp_server_name,
    message: url ? `${message}\n${url}` : message,
    schema: { type: 'object', properties: {}, ...requested_schema },
    options: [{ id: 'reject', label: 'Decline', effect: 'refuse' }],
  };
}

function actionFor(reply: Reply): ElicitationAction {
  if (reply.type === 'form') return { action: 'accept', content: reply.content };
  return { action: reply.type === 'refuse' ? 'decline' : 'cancel' };
}
