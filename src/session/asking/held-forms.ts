import { randomUUID } from 'node:crypto';
import type { HappeningOf } from '../../claude/hooks/happenings.ts';
import { answerElicitation, type ElicitationAction, type HookReply, passThrough } from '../../claude/hooks/replies.ts';
import type { Claude } from '../../claude/process/instance.ts';
import { pending } from '../../lib/waiting.ts';
import type { FormCard, Reply } from '../../model/cards.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Viewers } from '../state/viewers.ts';
import { CANCELLED } from '../turn/turn-state.ts';
import type { Turns } from '../turn/turns.ts';
import { MAY_STILL_BE_WRITING, TextBefore } from './await-text.ts';
import type { NotesForModel } from './notes-for-model.ts';
import type { Wait } from './reconciler.ts';

const UNANSWERED = answerElicitation({ action: 'cancel' });

interface Uses {
  viewers: Viewers;
  conversation: Conversation;
  turns: Turns;
  notes: NotesForModel;
}

interface HeldForm extends Wait {
  outcome?: string;
  end(outcome: string, reply: HookReply): void;
}

/** Holds Claude's requests for an MCP server's form, and answers each with its card's reply. */
export class HeldForms {
  readonly #uses: Uses;
  readonly #held = new Set<HeldForm>();

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  get waits(): Wait[] {
    return [...this.#held];
  }

  async hold(asked: HappeningOf<'form-asked'>, { keyboard }: Claude, hungUp: AbortSignal): Promise<HookReply> {
    const { viewers, conversation, turns, notes } = this.#uses;
    if (turns.phase === 'cancelling') return UNANSWERED;
    // Claude shows its own form only once this request has passed.
    if (viewers.isAllTerminals) return passThrough();

    const answer = pending<HookReply>();
    const callIds = conversation.calls.at('released', 'allowed');
    const text = new TextBefore(conversation, 'form');
    const form: HeldForm = {
      card: () => {
        const state = text.state(callIds);
        return state === 'awaited' ? undefined : formCard(asked, text.explanation, state === 'whole');
      },
      text: () => ({ isWhole: text.state(callIds) === 'whole', explanation: text.explanation }),
      settle: async (reply) => {
        notes.passOnRefusal(reply, true);
        form.end('It was answered.', answerElicitation(actionFor(reply)));
        if (reply.type === 'refuse' && reply.interrupt) turns.tell({ type: 'cancel', outcome: CANCELLED });
        return undefined;
      },
      end: (outcome, reply) => {
        form.outcome ??= outcome;
        this.#held.delete(form);
        answer.resolve(reply);
      },
    };
    this.#held.add(form);
    hungUp.addEventListener('abort', () => form.end('Claude no longer waits for this form.', UNANSWERED));
    const stopListening = keyboard.typed.on(() =>
      form.end("It has moved to Claude's own form in the terminal.", passThrough()),
    );
    return answer.promise.finally(stopListening);
  }

  cancel(): void {
    for (const form of this.#held) form.end('The turn was cancelled.', UNANSWERED);
  }
}

function formCard(
  { server, message, url, schema }: HappeningOf<'form-asked'>,
  explanation: string,
  isWhole: boolean,
): FormCard {
  return {
    kind: 'form',
    id: `form-${randomUUID().slice(0, 8)}`,
    title: `${server} asks for input`,
    explanation,
    warning: isWhole ? undefined : MAY_STILL_BE_WRITING,
    server,
    message: url ? `${message}\n${url}` : message,
    schema: { type: 'object', properties: {}, ...schema },
    url,
    options: [{ id: 'reject', label: 'Decline', effect: 'refuse' }],
  };
}

function actionFor(reply: Reply): ElicitationAction {
  if (reply.type === 'form') return { action: 'accept', content: reply.content };
  return { action: reply.type === 'refuse' ? 'decline' : 'cancel' };
}
