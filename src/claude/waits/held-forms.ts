import { randomUUID } from 'node:crypto';
import { pending } from '../../lib/waiting.ts';
import type { FormCard, Reply } from '../../model/cards.ts';
import { CANCELLED, type CardOutcome } from '../../model/outcomes.ts';
import type { HookEventOf } from '../hooks/events.ts';
import { answerElicitation, type ElicitationAction, type HookReply, passThrough } from '../hooks/replies.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Source } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import type { NotesForModel } from './notes-for-model.ts';
import { MAY_STILL_BE_WRITING, type Wait } from './reconciler.ts';

const UNANSWERED = answerElicitation({ action: 'cancel' });

interface Dependencies {
  process: Pick<ClaudeProcess, 'keyboard'>;
  owner: { isAllTerminals(): boolean };
  output: Output;
  work: Work;
  awaitText: Source['awaitText'];
  notes: NotesForModel;
}

interface HeldForm extends Wait {
  end(outcome: CardOutcome, reply: HookReply): void;
}

/** Holds Claude's requests for an MCP server's form, and answers each with its card's reply. */
export class HeldForms {
  readonly #deps: Dependencies;
  readonly #held = new Set<HeldForm>();

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  get waits(): Wait[] {
    return [...this.#held];
  }

  async hold(asked: HookEventOf<'form-asked'>, hungUp: AbortSignal): Promise<HookReply> {
    const { process, owner, output, work, awaitText, notes } = this.#deps;
    if (work.phase === 'cancelling') return UNANSWERED;
    // Claude shows its own form only once this request has passed.
    if (owner.isAllTerminals()) return passThrough();
    const answer = pending<HookReply>();
    const callIds = output.calls.at('released', 'allowed');
    const textBefore = awaitText('form');
    const form: HeldForm = {
      card: () => {
        const state = textBefore(callIds);
        return state === 'awaited' ? undefined : formCard(asked, output.explanation(), state === 'whole');
      },
      text: () => ({ isWhole: textBefore(callIds) === 'whole', explanation: output.explanation() }),
      settle: async (reply) => {
        notes.passOnRefusal(reply, true);
        form.end({ type: 'form-sent' }, answerElicitation(actionFor(reply)));
        if (reply.type === 'refuse' && reply.interrupt) work.tell({ type: 'cancel', outcome: CANCELLED });
      },
      end: (outcome, reply) => {
        form.outcome ??= outcome;
        this.#held.delete(form);
        answer.resolve(reply);
      },
    };
    this.#held.add(form);
    hungUp.addEventListener('abort', () => form.end({ type: 'dropped' }, UNANSWERED));
    const stopListening = process.keyboard.typed.on(() => form.end({ type: 'moved-to-terminal' }, passThrough()));
    return answer.promise.finally(stopListening);
  }

  endAll(outcome: CardOutcome): void {
    for (const form of this.#held) form.end(outcome, UNANSWERED);
  }
}

function formCard(
  { server, message, url, schema }: HookEventOf<'form-asked'>,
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
