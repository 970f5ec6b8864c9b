import { isDeepStrictEqual } from 'node:util';
import type { PermissionDecision } from '../claude/hook-replies.ts';
import { isRejection } from '../claude/rejection.ts';
import { asFields } from '../claude/tools/fields.ts';
import type { ApprovalCard } from './approval-cards.ts';
import type { Conversation } from './conversation.ts';

/** Claude's own dialog can win the race with a reply that Tandem has accepted. This tells the viewers when it has. */
export class Verdicts {
  readonly #conversation: Conversation;
  readonly #given = new Map<string, { card: ApprovalCard; decision: PermissionDecision }>();

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
    conversation.calls.ended.on((call) => {
      const given = this.#take(call.id);
      if (given?.decision.behavior === 'allow' && isRejection(call)) this.#warn(given.card, 'It was refused there.');
    });
  }

  expect(card: ApprovalCard, decision: PermissionDecision): void {
    this.#given.set(card.call.id, { card, decision });
  }

  ran(callId: string, response: unknown): void {
    const given = this.#take(callId);
    if (!given) return;
    const { card, decision } = given;
    const { answers } = asFields(response);
    const isQuestion = card.kind === 'question' && answers !== undefined;
    if (decision.behavior === 'allow' && (!isQuestion || isDeepStrictEqual(answers, decision.updatedInput?.answers)))
      return;
    this.#warn(card, isQuestion ? `Claude got ${JSON.stringify(answers)}.` : 'It was allowed there, and has run.');
  }

  clear(): void {
    this.#given.clear();
  }

  #take(callId: string): { card: ApprovalCard; decision: PermissionDecision } | undefined {
    const given = this.#given.get(callId);
    this.#given.delete(callId);
    return given;
  }

  #warn({ title }: ApprovalCard, what: string): void {
    this.#conversation.notice(
      'warning',
      `"${title}" was answered in Claude's own dialog first, so the card's answer did not count. ${what}`,
    );
  }
}
