import { addContext, type HookReply, type PermissionDecision, passThrough } from '../claude/hook-replies.ts';
import type { Reply } from '../model/cards.ts';
import type { ApprovalCard } from './approval-cards.ts';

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
      this.#partingWords.push(`When the user stopped your ${card.call.name} call, they said:\n${reply.message}`);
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
