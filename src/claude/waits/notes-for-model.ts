import type { Reply } from '../../model/cards.ts';
import type { PermissionDecision } from '../hooks/replies.ts';
import type { Emit } from '../stream/events.ts';
import { skippedNote } from '../tools/questions.ts';
import type { CallCard } from './call-cards.ts';

/**
 * The parts of a reply that Claude Code does not tell the model: that a call was edited or a question skipped, and the
 * message of a refusal which ends the turn. Each is kept for the next hook that can carry it.
 */
export class NotesForModel {
  readonly #emit: Emit;
  readonly #afterCall = new Map<string, string>();
  readonly #partingWords: string[] = [];

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  noteReply(card: CallCard, reply: Reply, decision: PermissionDecision): void {
    if (reply.type === 'option' && reply.input)
      this.#afterCall.set(
        card.call.id,
        `The user edited this call before it ran. Its input was: ${JSON.stringify(reply.input)}`,
      );
    const skipped = card.kind === 'question' && reply.type === 'answers' && skippedNote(card.questions, reply.answers);
    if (skipped) this.#afterCall.set(card.call.id, skipped);
    if (reply.type === 'refuse' && reply.message && decision.behavior === 'deny' && decision.interrupt)
      this.#keepPartingWords(`your ${card.call.name} call`, reply.message);
  }

  /** Claude's own dialog takes a refusal from Tandem's keys, but not its words. */
  noteRefusalByKeys(callId: string, words: string): void {
    this.#afterCall.set(callId, words);
  }

  /** A form's or a dialog's refusal has no place for a message, so that joins the turn, or else the next prompt. */
  passOnRefusal(reply: Reply, canSteer: boolean): void {
    if (reply.type !== 'refuse' || !reply.message) return;
    if (canSteer && !reply.interrupt) this.#emit({ type: 'words-due', text: reply.message, isPastPicker: false });
    else this.#keepPartingWords('you', reply.message);
  }

  /** What goes along with this call's result. */
  takeAfterCall(callId: string): string[] {
    const note = this.#afterCall.get(callId);
    this.#afterCall.delete(callId);
    return note ? [note] : [];
  }

  /** What goes along with the next prompt. */
  takePartingWords(): string[] {
    return this.#partingWords.splice(0);
  }

  #keepPartingWords(stopped: string, message: string): void {
    this.#partingWords.push(`When the user stopped ${stopped}, they said:\n${message}`);
  }
}
