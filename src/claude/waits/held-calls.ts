import { isDeepStrictEqual } from 'node:util';
import { awakeNow } from '../../lib/clock.ts';
import { TandemError } from '../../lib/errors.ts';
import { asFields, asText } from '../../lib/fields.ts';
import { oneLine } from '../../lib/text.ts';
import type { Reply } from '../../model/cards.ts';
import { CANCELLED, type CardOutcome, END_TURN } from '../../model/outcomes.ts';
import { verdictOf } from '../../model/replies/check-reply.ts';
import type { Mode } from '../../model/session.ts';
import type { Attempt, HookEventOf } from '../hooks/events.ts';
import {
  decidePermission,
  grantsIn,
  type HookReply,
  modeAfter,
  type PermissionDecision,
  setMode,
} from '../hooks/replies.ts';
import { chooseItem, itemTakenBy } from '../keyboard/work-dialog.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Observation } from '../screen/observation.ts';
import { declaredWait } from '../screen/waiting.ts';
import type { Emit } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Source } from '../stream/source.ts';
import type { Work } from '../stream/work.ts';
import { DIALOG_DRAWN_MS, REFUSAL_RECORDED_MS } from '../timing.ts';
import { timeoutIn } from '../tools/questions.ts';
import { askedFor } from '../tools/roles.ts';
import { asMessage, type CallCard, decisionFor } from './call-cards.ts';
import { screenHasChanged } from './dialog-cards.ts';
import { HeldCall } from './held-call.ts';
import type { LostReplies } from './lost-replies.ts';
import type { NotesForModel } from './notes-for-model.ts';

const STOP: PermissionDecision = { behavior: 'deny', message: 'The user cancelled the turn.', interrupt: true };
/** Characters: enough for a command, and not a whole file. */
const EDIT_SHOWN = 400;

/** What held calls need to know of their session. */
export interface CallsOwner {
  workingFolder(): string;
  isAllTerminals(): boolean;
  /** The modes that an approved plan may not lead to. */
  closedModes(): Mode[];
  /** A mode that waits, and that an approval could carry. */
  modeForApproval(): Mode | undefined;
}

interface Uses {
  process: ClaudeProcess;
  owner: CallsOwner;
  output: Output;
  work: Work;
  awaitText: Source['awaitText'];
  emit: Emit;
  notes: NotesForModel;
  lostReplies: LostReplies;
}

/** Holds Claude's requests for a question, a permission or a plan, and answers each with its card's reply. */
export class HeldCalls {
  readonly #uses: Uses;
  #held: HeldCall[] = [];

  constructor(uses: Uses) {
    this.#uses = uses;
    uses.process.keyboard.typed.on((keys) => this.#noteKeys(keys));
    // No answer can reach a request that Claude has hung up on, once its turn is over.
    uses.work.ended.on(() => {
      for (const held of this.waits) if (!held.isHeld && !held.isReleased) held.end({ type: 'cancelled' });
    });
  }

  get waits(): HeldCall[] {
    this.#held = this.#held.filter((held) => held.isOn());
    return this.#held;
  }

  hold(asked: HookEventOf<'call-asks'>, hungUp: AbortSignal): HookReply | Promise<HookReply> {
    const { work } = this.#uses;
    if (work.phase !== 'cancelling') return (this.#askedAgain(asked.attempt) ?? this.#begin(asked)).hold(hungUp);
    work.tell({ type: 'interrupted' });
    return decidePermission(STOP);
  }

  /** A call has run, and this is Claude's account of it. */
  ran(callId: string, response: unknown): void {
    const held = this.waits.find((each) => each.callId === callId);
    const given = Object.entries(asFields(asFields(response).answers));
    const timeout = timeoutIn(response);
    if (timeout) held?.end(timeout);
    else if (held && askedFor(held.asked.attempt) === 'question') {
      const answers = given.map(([, answer]) => ({ picked: [asText(answer)] }));
      held.endThere({ type: 'answered', questions: given.map(([question]) => ({ question })), answers });
    } else held?.endThere({ type: 'allowed' });
  }

  observe(observation: Observation): void {
    const waits = this.waits;
    const shown = waits.find(({ dialog }) => dialog.isAbout(observation.dialog));
    for (const held of waits) held.observe(observation, shown !== undefined && shown !== held);
    this.#releaseForTerminal(observation);
  }

  /** Whether a held request accounts for what is on the screen. An agent's leaves it free for any other dialog. */
  explains(observation: Observation): boolean {
    const waits = this.waits;
    return (
      waits.some(({ asked }) => !asked.attempt.agentId) || (waits.length > 0 && declaredWait(observation) !== 'dialog')
    );
  }

  /** Refuses all that waits, in the way that stops the turn. */
  endAll(outcome: CardOutcome): void {
    const waits = this.waits;
    const isTold = waits.some(({ isHeld }) => isHeld);
    for (const held of waits) held.end(outcome, decidePermission(STOP));
    if (isTold) this.#uses.work.tell({ type: 'interrupted' });
  }

  #noteKeys(keys: string): void {
    const waits = this.waits.filter(({ hasDialog }) => hasDialog);
    const dialog = waits.length > 0 ? this.#uses.process.terminal.look().dialog : undefined;
    const target = waits.find((held) => held.dialog.isAbout(dialog)) ?? waits[0];
    if (!target || !dialog) return;
    target.picked = itemTakenBy(keys, dialog);
    // "Clear the context" stops the turn, and Claude begins the next one by itself.
    if (askedFor(target.asked.attempt) === 'plan') this.#uses.work.mayGoOn = /^yes.*\bclear/i.test(target.picked ?? '');
  }

  /** Lets go of an agent's request, which keeps its dialog from the terminal. One at a time, so that keys can reach it. */
  #releaseForTerminal({ box, status }: Observation): void {
    const { process, owner } = this.#uses;
    const { keyboard } = process;
    const waits = this.waits;
    if (!keyboard.isWatched || keyboard.isBorrowed || !box || status?.status === 'waiting') return;
    // Over a draft, its dialog takes no keys, and a card could no longer answer it.
    if (!box.isEmpty && !owner.isAllTerminals()) return;
    if (waits.some(({ hasDialog }) => hasDialog)) return;
    // No key is sent to a picker or a plan, so those go there only where no card is seen.
    const next = waits.find(({ asked }) => askedFor(asked.attempt) === 'permission' || owner.isAllTerminals());
    if (next && awakeNow() - next.since > DIALOG_DRAWN_MS) void keyboard.borrow(() => next.release());
  }

  #askedAgain(attempt: Attempt): HeldCall | undefined {
    if (this.#uses.output.calls.match(attempt, true)) return undefined;
    return this.waits.find(({ asked }) => isDeepStrictEqual(asked.attempt, attempt));
  }

  #begin(asked: HookEventOf<'call-asks'>): HeldCall {
    const { process, output, owner, awaitText } = this.#uses;
    const held = new HeldCall({
      asked,
      process,
      cwd: owner.workingFolder(),
      output,
      textBefore: awaitText(askedFor(asked.attempt), asked.attempt.agentId),
      closedModes: owner.closedModes,
      objection: this.#objection.bind(this),
      settle: this.#settle.bind(this),
    });
    this.#held.push(held);
    return held;
  }

  #objection(held: HeldCall, reply: Reply): string | undefined {
    const { isReleased, asked, dialog } = held;
    if (!isReleased) return undefined;
    const isPlain = reply.type === 'refuse' || (reply.type === 'option' && reply.optionId === 'allow' && !reply.input);
    if (!isPlain || askedFor(asked.attempt) !== 'permission')
      return "This is open in Claude's own dialog too, so a card can only allow a call once or refuse it. Answer it in the terminal for more.";
    const shown = this.#uses.process.terminal.look().dialog;
    const isAnothers = this.waits.some((other) => !other.asked.attempt.agentId && other.dialog.isAbout(shown));
    const isAlone = this.waits.every((other) => other === held || !other.hasDialog);
    return (dialog.isAbout(shown) ? !isAnothers : isAlone && held.isShownAs(shown))
      ? undefined
      : "Another dialog is in front of this one in Claude's terminal. Answer that first.";
  }

  async #settle(held: HeldCall, card: CallCard, reply: Reply): Promise<void> {
    const { emit } = this.#uses;
    const decided = decisionFor(card, reply, held.asked.suggestions);
    const decision = held.isHeld ? this.#withWantedMode(decided) : decided;
    held.end(verdictOf(card, reply), decidePermission(decision));
    if (held.isReleased) await this.#answerByKeys(card, decision);
    else if (!held.isHeld)
      return emit({ type: 'words-due', text: asMessage(card, reply, decision), isPastPicker: true });
    this.#followUp(card, reply, decision);
    if (reply.type === 'option' && reply.input) this.#uses.output.calls.noteInput(card.call.id, reply.input);
    if (reply.type === 'option' && reply.input)
      emit({
        type: 'notice',
        level: 'info',
        text: `Allowed with edited input: ${oneLine(JSON.stringify(reply.input), EDIT_SHOWN)}`,
      });
    if (decision.behavior === 'deny' && !decision.interrupt && !held.hasDialog) await this.#confirmRefusal(held, card);
  }

  async #answerByKeys({ call }: CallCard, decision: PermissionDecision): Promise<void> {
    const { process, notes } = this.#uses;
    const { keyboard, terminal } = process;
    const { dialog } = terminal.look();
    const line = decision.behavior === 'allow' ? /^Yes$/ : /^No\b/;
    const index = dialog?.items.findIndex((item) => line.test(item)) ?? -1;
    if (decision.behavior === 'deny') notes.noteRefusalByKeys(call.id, decision.message);
    if (!dialog || index < 0 || !(await keyboard.borrow(() => chooseItem(terminal, dialog, index))))
      throw screenHasChanged();
  }

  /** With no dialog to go by, only its result shows that a hook of the user's had not let it run. */
  async #confirmRefusal({ asked }: HeldCall, { call }: CallCard): Promise<void> {
    const { calls } = this.#uses.output;
    const isAtWork = (id: string): boolean => calls.attemptOf(id)?.agentId === asked.attempt.agentId;
    // The results of one message's calls come together.
    if (calls.at('released', 'asking', 'allowed').filter(isAtWork).length > 1) return;
    const isOver = (): boolean => (calls.stageOf(call.id) ?? 'over') === 'over';
    if (!(await calls.changed.until(isOver, { timeoutMs: REFUSAL_RECORDED_MS })))
      throw new TandemError(
        'claude-failed',
        'Claude Code has not confirmed the refusal. A hook may have allowed the call, and it may be running.',
      );
  }

  #followUp(card: CallCard, reply: Reply, decision: PermissionDecision): void {
    const { output, work, emit, notes, lostReplies } = this.#uses;
    lostReplies.expect({ card, reply, decision });
    notes.noteReply(card, reply, decision);
    const mode = modeAfter(decision);
    emit({ type: 'granted', ...grantsIn(decision) });
    if (mode) emit({ type: 'mode', mode, isFromApproval: true });
    if (decision.behavior === 'allow') output.calls.advance(card.call.id, 'allowed');
    else if (decision.interrupt) {
      work.tell({ type: 'cancel', outcome: reply.type === 'refuse' && reply.interrupt ? CANCELLED : END_TURN });
      work.tell({ type: 'interrupted' });
    }
  }

  /** With a dialog up the mode cannot be changed by key, but an approval can carry it. */
  #withWantedMode(decision: PermissionDecision): PermissionDecision {
    const mode = this.#uses.owner.modeForApproval();
    if (decision.behavior !== 'allow' || !mode || modeAfter(decision)) return decision;
    return { ...decision, updatedPermissions: [...(decision.updatedPermissions ?? []), setMode(mode)] };
  }
}
