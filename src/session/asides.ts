import { addContext, type HookReply, type PermissionDecision, passThrough } from '../claude/hook-replies.ts';
import type { Reply } from '../model/cards.ts';
import type { ApprovalCard } from './approval-cards.ts';
import type { SessionParts } from './parts.ts';

/**
 * The parts of a reply that Claude Code does not tell the model: that a call was edited, and the message of a refusal
 * which ends the turn. Each is kept for the next hook that can carry it.
 */
export class Asides {
  readonly #edits = new Map<string, Record<string, unknown>>();
  readonly #partingWords: string[] = [];

  note(card: ApprovalCard, reply: Reply, decision: PermissionDecision): void {
    if (reply.type === 'option' && reply.input) this.#edits.set(card.call.id, reply.input);
    if (reply.type === 'refuse' && reply.message && decision.behavior === 'deny' && decision.interrupt)
      this.keepPartingWords(`your ${card.call.name} call`, reply.message);
  }

  keepPartingWords(stopped: string, message: string): void {
    this.#partingWords.push(`When the user stopped ${stopped}, they said:\n${message}`);
  }

  afterCall(event: 'PostToolUse' | 'PostToolUseFailure', callId: string): HookReply {
    const input = this.#edits.get(callId);
    this.#edits.delete(callId);
    if (!input) return passThrough();
    return addContext(event, `The user edited this call before it ran. Its input was: ${JSON.stringify(input)}`);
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
