import { isDeepStrictEqual } from 'node:util';
import type { PermissionDecision } from '../../claude/hooks/replies.ts';
import { isRejection } from '../../claude/tools/rejection.ts';
import { asFields } from '../../lib/fields.ts';
import type { Reply } from '../../model/cards.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { ApprovalCard } from './approval-cards.ts';

export interface Given {
  card: ApprovalCard;
  reply: Reply;
  decision: PermissionDecision;
}

/** Claude's own dialog can win the race with a reply that Tandem has accepted. This tells the viewers when it has. */
export class Verdicts {
  readonly #conversation: Conversation;
  readonly #given = new Map<string, Given>();

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
    conversation.calls.ended.on((call) => {
      const given = this.#take(call.id);
      if (given?.decision.behavior === 'allow' && isRejection(call)) this.#warn(given.card, 'It was refused there.');
    });
  }

  expect(given: Given): void {
    this.#given.set(given.card.call.id, given);
  }

  /** A question or plan that has had its reply and no result. Either ends at once when Claude takes the reply. */
  takeIgnored(): Given | undefined {
    const ignored = [...this.#given.values()].find(({ card }) => card.kind !== 'permission');
    return ignored && this.#take(ignored.card.call.id);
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

  #take(callId: string): Given | undefined {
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
