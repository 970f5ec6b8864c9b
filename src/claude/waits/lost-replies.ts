import { isDeepStrictEqual } from 'node:util';
import { asFields } from '../../lib/fields.ts';
import { awakeNow } from '../../lib/waiting.ts';
import type { Reply } from '../../model/cards.ts';
import type { PermissionDecision } from '../hooks/replies.ts';
import type { Dialog } from '../screen/read-dialog.ts';
import type { Calls } from '../stream/calls.ts';
import type { Emit } from '../stream/events.ts';
import { REFUSAL_RECORDED_MS } from '../timing.ts';
import { asMessage, type CallCard, subjectOf } from './call-cards.ts';

const RULE_ASKS = /^\s*(ask )?rule .+(says\s+to\s+ask|overrides\s+auto|requires\s+confirm)/ims;

export interface Given {
  card: CallCard;
  reply: Reply;
  decision: PermissionDecision;
}

/** A reply that Tandem has accepted can lose to Claude's own dialog, or be ignored. It is never lost in silence. */
export class LostReplies {
  readonly #emit: Emit;
  readonly #given = new Map<string, Given & { at: number }>();

  constructor(calls: Calls, emit: Emit) {
    this.#emit = emit;
    calls.ended.on((call) => {
      const given = this.#take(call.id);
      // A call that is stopped while it runs has the same result as one that was refused, but later.
      const isRace = given && awakeNow() - given.at < REFUSAL_RECORDED_MS;
      if (isRace && given.decision.behavior === 'allow' && call.rejection)
        this.#warn(given.card, 'It was refused there.');
    });
  }

  expect(given: Given): void {
    this.#given.set(given.card.call.id, { ...given, at: awakeNow() });
  }

  /**
   * For a dialog that is still up after its reply. Claude ignores ours to a question or plan once a hook of the user's
   * has allowed the call, and under a rule that asks. True if it goes on as a message, as no key is sent to a picker.
   */
  resendIgnored(): boolean {
    const ignored = [...this.#given.values()].find(({ card }) => card.kind !== 'permission');
    if (!ignored) return false;
    const { card, reply, decision } = ignored;
    this.#take(card.call.id);
    const needsWords = card.kind === 'question' || (decision.behavior === 'deny' && reply.type === 'refuse');
    if (needsWords) this.#emit({ type: 'words-due', text: asMessage(card, reply, decision), isPastPicker: true });
    else this.#notice(card, `Claude Code did not take the answer to "${card.title}", and asks again.`);
    return needsWords;
  }

  /** Under a rule that asks, Claude asks again about a call that a person has just edited and allowed. Gives its "Yes". */
  yesToEdit(dialog: Dialog): number | undefined {
    const shown = dialog.text.replace(/[\s│]/g, '');
    const isIt = ({ card, reply }: Given): boolean =>
      reply.type === 'option' && !!reply.input && shown.includes(subjectOf({ ...card.call, input: reply.input }));
    const [only, other] = this.#given.values();
    const yes = dialog.items.indexOf('Yes');
    return only && !other && isIt(only) && RULE_ASKS.test(dialog.text) && yes >= 0 ? yes : undefined;
  }

  /** What Claude really went on with. */
  ran(callId: string, response: unknown): void {
    const given = this.#take(callId);
    if (!given) return;
    const { card, reply, decision } = given;
    const { answers } = asFields(response);
    const isQuestion = card.kind === 'question' && answers !== undefined;
    if (decision.behavior === 'allow' && (!isQuestion || isDeepStrictEqual(answers, decision.updatedInput?.answers)))
      return;
    this.#warn(card, isQuestion ? `Claude got ${JSON.stringify(answers)}.` : 'It was allowed there, and has run.');
    if (reply.type === 'refuse' && reply.message)
      this.#emit({ type: 'words-due', text: reply.message, isPastPicker: false });
  }

  clear(): void {
    this.#given.clear();
  }

  #take(callId: string): (Given & { at: number }) | undefined {
    const given = this.#given.get(callId);
    this.#given.delete(callId);
    return given;
  }

  #warn(card: CallCard, what: string): void {
    this.#notice(
      card,
      `"${card.title}" was answered in Claude's own dialog first, so the card's answer did not count. ${what}`,
    );
  }

  #notice({ id }: CallCard, text: string): void {
    this.#emit({ type: 'notice', level: 'warning', text, lostReplyTo: id });
  }
}
