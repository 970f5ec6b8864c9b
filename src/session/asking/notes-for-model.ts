import { addContext, type HookReply, type PermissionDecision, passThrough } from '../../claude/hooks/replies.ts';
import { skippedNote } from '../../claude/tools/questions.ts';
import type { Reply } from '../../model/cards.ts';
import type { SessionParts } from '../parts.ts';
import type { ApprovalCard } from './approval-cards.ts';

/**
 * The parts of a reply that Claude Code does not tell the model: that a call was edited or a question skipped, and the
 * message of a refusal which ends the turn. Each is kept for the next hook that can carry it.
 */
export class Asides {
  readonly #afterCall = new Map<string, string>();
  readonly #partingWords: string[] = [];

  note(card: ApprovalCard, reply: Reply, decision: PermissionDecision): void {
    if (reply.type === 'option' && reply.input)
      this.#afterCall.set(
        card.call.id,
        `The user edited this call before it ran. Its input was: ${JSON.stringify(reply.input)}`,
      );
    const skipped = card.kind === 'question' && reply.type === 'answers' && skippedNote(card.questions, reply.answers);
    if (skipped) this.#afterCall.set(card.call.id, skipped);
    if (reply.type === 'refuse' && reply.message && decision.behavior === 'deny' && decision.interrupt)
      this.keepPartingWords(`your ${card.call.name} call`, reply.message);
  }

  keepPartingWords(stopped: string, message: string): void {
    this.#partingWords.push(`When the user stopped ${stopped}, they said:\n${message}`);
  }

  afterCall(event: 'PostToolUse' | 'PostToolUseFailure', callId: string): HookReply {
    const aside = this.#afterCall.get(callId);
    this.#afterCall.delete(callId);
    return aside ? addContext(event, aside) : passThrough();
  }

  /** What goes along with the next prompt. */
  takePartingWords(): string[] {
    return this.#partingWords.splice(0);
  }
}

/** A form's or a dialog's refusal has no place for a message, so that joins the turn, or else the next prompt. */
export function passOnRefusal({ approvals, courier }: SessionParts, reply: Reply, canSteer: boolean): void {
  if (reply.type !== 'refuse' || !reply.message) return;
  if (canSteer && !reply.interrupt) courier.steer({ prompt: [{ type: 'text', text: reply.message }] });
  else approvals.asides.keepPartingWords('you', reply.message);
}
