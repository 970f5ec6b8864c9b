import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { TandemError } from '../../lib/errors.ts';
import { asFields, asText } from '../../lib/fields.ts';
import { log } from '../../lib/log.ts';
import { oneLine } from '../../lib/text.ts';
import { awakeNow, pending } from '../../lib/waiting.ts';
import type { Reply } from '../../model/cards.ts';
import { CANCELLED, type CardOutcome, END_TURN, type Verdict } from '../../model/outcomes.ts';
import { verdictOf } from '../../model/replies/check-reply.ts';
import type { Mode } from '../../model/session.ts';
import type { Attempt, HookEventOf } from '../hooks/events.ts';
import {
  decidePermission,
  grantsIn,
  type HookReply,
  modeAfter,
  type PermissionDecision,
  passThrough,
  setMode,
} from '../hooks/replies.ts';
import { chooseItem, itemTakenBy } from '../keyboard/work-dialog.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Observation } from '../screen/observation.ts';
import { type Dialog, dialogIdentity } from '../screen/read-dialog.ts';
import { declaredWait } from '../screen/waiting.ts';
import type { Emit, Source, TextBefore } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import {
  DIALOG_DRAWN_MS,
  HALF_DRAWN_MS,
  OVERTAKE_MS,
  REDRAW_MS,
  REFUSAL_RECORDED_MS,
  REPEAT_KEY_MS,
} from '../timing.ts';
import { timeoutIn } from '../tools/questions.ts';
import { askedFor, describeCall, previewCall } from '../tools/tools.ts';
import { asMessage, type CallCard, cardFor, decisionFor, subjectOf } from './call-cards.ts';
import { screenHasChanged } from './dialog-cards.ts';
import { DialogPresence } from './dialog-presence.ts';
import type { LostReplies } from './lost-replies.ts';
import type { NotesForModel } from './notes-for-model.ts';
import { MAY_STILL_BE_WRITING, type Wait } from './reconciler.ts';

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

interface Dependencies {
  process: ClaudeProcess;
  owner: CallsOwner;
  output: Output;
  work: Work;
  awaitText: Source['awaitText'];
  emit: Emit;
  notes: NotesForModel;
  lostReplies: LostReplies;
}

export interface HeldCallOptions {
  asked: HookEventOf<'call-asks'>;
  process: Pick<ClaudeProcess, 'terminal' | 'keyboard'>;
  cwd: string;
  output: Output;
  textBefore: TextBefore;
  /** The modes that an approved plan may not lead to. */
  closedModes(): Mode[];
  objection(held: HeldCall, reply: Reply): string | undefined;
  settle(held: HeldCall, card: CallCard, reply: Reply): Promise<void>;
}

/** Holds Claude's requests for a question, a permission or a plan, and answers each with its card's reply. */
export class HeldCalls {
  readonly #deps: Dependencies;
  #held: HeldCall[] = [];

  constructor(deps: Dependencies) {
    this.#deps = deps;
    deps.process.keyboard.typed.on((keys) => this.#noteKeys(keys));
    // No answer can reach a request that Claude has hung up on, once its turn is over.
    deps.work.ended.on(() => {
      for (const held of this.waits) if (!held.isHeld && !held.isReleased) held.end({ type: 'cancelled' });
    });
  }

  get waits(): HeldCall[] {
    this.#held = this.#held.filter((held) => held.isOn());
    return this.#held;
  }

  hold(asked: HookEventOf<'call-asks'>, hungUp: AbortSignal): HookReply | Promise<HookReply> {
    const { work } = this.#deps;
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
    if (isTold) this.#deps.work.tell({ type: 'interrupted' });
  }

  #noteKeys(keys: string): void {
    const waits = this.waits.filter(({ hasDialog }) => hasDialog);
    const dialog = waits.length > 0 ? this.#deps.process.terminal.look().dialog : undefined;
    const target = waits.find((held) => held.dialog.isAbout(dialog)) ?? waits[0];
    if (!target || !dialog) return;
    target.picked = itemTakenBy(keys, dialog);
    // "Clear the context" stops the turn, and Claude begins the next one by itself.
    if (askedFor(target.asked.attempt) === 'plan') this.#deps.work.mayGoOn = /^yes.*\bclear/i.test(target.picked ?? '');
  }

  /** Lets go of an agent's request, which keeps its dialog from the terminal. One at a time, so that keys can reach it. */
  #releaseForTerminal({ box, status }: Observation): void {
    const { process, owner } = this.#deps;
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
    if (this.#deps.output.calls.match(attempt, true)) return undefined;
    return this.waits.find(({ asked }) => isDeepStrictEqual(asked.attempt, attempt));
  }

  #begin(asked: HookEventOf<'call-asks'>): HeldCall {
    const { process, output, owner, awaitText } = this.#deps;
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
    const shown = this.#deps.process.terminal.look().dialog;
    const isAnothers = this.waits.some((other) => !other.asked.attempt.agentId && other.dialog.isAbout(shown));
    const isAlone = this.waits.every((other) => other === held || !other.hasDialog);
    return (dialog.isAbout(shown) ? !isAnothers : isAlone && held.isShownAs(shown))
      ? undefined
      : "Another dialog is in front of this one in Claude's terminal. Answer that first.";
  }

  async #settle(held: HeldCall, card: CallCard, reply: Reply): Promise<void> {
    const { emit } = this.#deps;
    const decided = decisionFor(card, reply, held.asked.suggestions);
    const decision = held.isHeld ? this.#withWantedMode(decided) : decided;
    held.end(verdictOf(card, reply), decidePermission(decision));
    if (held.isReleased) await this.#answerByKeys(held, card, decision);
    else if (!held.isHeld)
      return emit({ type: 'words-due', text: asMessage(card, reply, decision), isPastPicker: true });
    this.#followUp(card, reply, decision);
    if (reply.type === 'option' && reply.input) this.#deps.output.calls.noteInput(card.call.id, reply.input);
    if (reply.type === 'option' && reply.input)
      emit({
        type: 'notice',
        level: 'info',
        text: `Allowed with edited input: ${oneLine(JSON.stringify(reply.input), EDIT_SHOWN)}`,
      });
    if (decision.behavior === 'deny' && !decision.interrupt && !held.hasDialog) await this.#confirmRefusal(held, card);
  }

  async #answerByKeys(held: HeldCall, { call }: CallCard, decision: PermissionDecision): Promise<void> {
    const { process, notes } = this.#deps;
    const { keyboard, terminal } = process;
    const line = decision.behavior === 'allow' ? /^Yes$/ : /^No\b/;
    // A dialog's lines are drawn after its subject.
    const dialog = await terminal.until(
      ({ dialog: shown }) => held.isShownAs(shown) && shown?.items.some((item) => line.test(item)) && shown,
      { timeoutMs: HALF_DRAWN_MS },
    );
    const index = dialog?.items.findIndex((item) => line.test(item)) ?? -1;
    if (decision.behavior === 'deny') notes.noteRefusalByKeys(call.id, decision.message);
    if (!dialog || index < 0 || !(await keyboard.borrow(() => chooseItem(terminal, dialog, index))))
      throw screenHasChanged();
  }

  /** With no dialog to go by, only its result shows that a hook of the user's had not let it run. */
  async #confirmRefusal({ asked }: HeldCall, { call }: CallCard): Promise<void> {
    const { calls } = this.#deps.output;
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
    const { output, work, emit, notes, lostReplies } = this.#deps;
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
    const mode = this.#deps.owner.modeForApproval();
    if (decision.behavior !== 'allow' || !mode || modeAfter(decision)) return decision;
    return { ...decision, updatedPermissions: [...(decision.updatedPermissions ?? []), setMode(mode)] };
  }
}

/** One call that waits for a person, from Claude's request until it no longer does. */
export class HeldCall implements Wait {
  readonly asked: HookEventOf<'call-asks'>;
  readonly dialog: DialogPresence;
  readonly since = awakeNow();
  outcome: CardOutcome | undefined;
  /** Its request has been let go, so that Claude draws its dialog. Only keys can answer it then. */
  isReleased = false;
  /** The line of its dialog that a person's last key took, if it took one. */
  picked: string | undefined;
  callId: string | undefined;
  readonly #options: HeldCallOptions;
  readonly #reply = pending<HookReply>();
  /** How many of Claude's requests are held for it. It may ask again, and it may hang up. */
  #requests = 0;
  /** The dialog that came up when the request was released. */
  #drawnAs: string | undefined;
  #card: CallCard | undefined;

  constructor(options: HeldCallOptions) {
    this.#options = options;
    this.asked = options.asked;
    this.dialog = new DialogPresence(options.process.keyboard, subjectOf(options.asked.attempt));
    this.#identify();
  }

  /** Whether there is a request to answer through. */
  get isHeld(): boolean {
    return this.#requests > 0 && !this.isReleased;
  }

  /** A background agent's dialog is drawn only once its request has been answered. */
  get hasDialog(): boolean {
    return !this.asked.attempt.agentId || this.isReleased || this.dialog.wasShown;
  }

  hold(hungUp: AbortSignal): Promise<HookReply> {
    this.#requests++;
    hungUp.addEventListener('abort', () => {
      log.info('Claude hung up on a held request');
      this.#requests--;
      // Claude hangs up when its turn is stopped from the terminal.
      if (this.#requests === 0 && this.dialog.wasTouched) this.endThere({ type: 'refused' });
      this.#options.process.terminal.changed.emit();
    });
    return this.#reply.promise;
  }

  /** Resolves once its dialog is drawn. Use it with the keyboard borrowed, so that nothing gets into the box first. */
  async release(): Promise<void> {
    if (!this.isOn()) return;
    this.isReleased = true;
    this.dialog.restartClock();
    this.#reply.resolve(passThrough());
    const { terminal } = this.#options.process;
    const drawn = await terminal.until(({ dialog }) => !dialog?.looksUnfinished && dialog, {
      timeoutMs: REPEAT_KEY_MS,
    });
    this.#drawnAs = drawn && dialogIdentity(drawn);
  }

  /** A small or flat screen leaves out what a dialog is about. */
  isShownAs(dialog: Dialog | undefined): boolean {
    return !!dialog && (this.dialog.isAbout(dialog) || dialogIdentity(dialog) === this.#drawnAs);
  }

  card(): CallCard | undefined {
    const { output, cwd, closedModes, textBefore } = this.#options;
    const { attempt, suggestions, agentType } = this.asked;
    const callIds = this.#identify();
    const state = textBefore(callIds);
    const mayYetMatch = !callIds && awakeNow() - this.since < 2 * OVERTAKE_MS;
    if (state === 'awaited' || mayYetMatch || (this.hasDialog && this.dialog.isLeaving)) return undefined;
    const id = this.callId ?? `unmatched-${randomUUID()}`;
    const { name, input, agentId } = attempt;
    const call = previewCall(describeCall({ id, name, input, cwd, parentId: output.calls.get(id)?.parentId }));
    this.dialog.restartClock();
    this.#card = cardFor(
      { call, suggestions: this.isReleased ? [] : suggestions, closedModes: closedModes() },
      {
        explanation: output.explanation(agentId),
        askedBy: agentId && (output.follower?.subagents.nameOf(agentId) ?? agentType ?? 'a subagent'),
        warning: state === 'whole' ? undefined : MAY_STILL_BE_WRITING,
      },
    );
    return this.#card;
  }

  text(): { explanation: string; isWhole: boolean } {
    const { output, textBefore } = this.#options;
    const isWhole = textBefore(this.#identify()) === 'whole';
    return { explanation: output.explanation(this.asked.attempt.agentId), isWhole };
  }

  /** A hook of the user's may have settled it, and then no dialog comes. */
  async confirm(): Promise<void> {
    const { terminal } = this.#options.process;
    await terminal.until(() => !this.isOn() || !this.hasDialog || this.dialog.isUp);
    // Claude says that it waits before it has drawn what for.
    if (this.isReleased)
      await terminal.until(({ dialog }) => !this.isOn() || this.isShownAs(dialog), { timeoutMs: REDRAW_MS });
  }

  objection(reply: Reply): string | undefined {
    return this.#options.objection(this, reply);
  }

  async settle(reply: Reply): Promise<void> {
    if (this.#card) await this.#options.settle(this, this.#card, reply);
  }

  observe(observation: Observation, showsAnothers: boolean): void {
    const { dialog } = this;
    const kind = askedFor(this.asked.attempt);
    dialog.observe(observation, showsAnothers);
    const hasGone = dialog.hasGone && (!!this.#card || dialog.isLeaving);
    if (this.#requests === 0 && !this.isReleased) {
      // With no request to answer through, a dialog that is left becomes a card of its own. A picker never does.
      if (kind !== 'question' || hasGone) this.end({ type: 'dropped' });
    } else if (this.hasDialog && hasGone) {
      // A refused call has its result at once, and so has a question.
      if (kind === 'question') this.end({ type: 'dropped' });
      else this.endThere({ type: 'allowed' });
      if (this.callId) this.#options.output.calls.advance(this.callId, 'allowed');
    }
  }

  /** Whether Claude still waits, going by all that is known without a look at it. */
  isOn(): boolean {
    const { process, output } = this.#options;
    if (process.terminal.gone.aborted) this.end({ type: 'claude-ended' });
    else if (this.callId && output.calls.stageOf(this.callId) === 'over') {
      const { status, rejection } = output.calls.get(this.callId) ?? {};
      this.endThere(status === 'completed' ? { type: 'allowed' } : { type: 'refused', ...rejection });
    }
    return this.outcome === undefined;
  }

  /** The request was settled inside Claude Code, and this is what came of the call. */
  endThere(verdict: Verdict): void {
    const { dialog, picked, asked } = this;
    if (!this.hasDialog || !dialog.wasTouched) this.end({ ...verdict, by: 'claude' });
    else if (verdict.type !== 'refused') this.end({ ...verdict, by: 'terminal' });
    // A plan that is approved for a cleared context looks refused.
    else if (picked)
      this.end(
        /^yes/i.test(picked) ? { type: 'chose', label: picked, by: 'terminal' } : { ...verdict, by: 'terminal' },
      );
    else this.end({ type: asked.attempt.agentId ? 'dropped' : 'cancelled' });
  }

  end(outcome: CardOutcome, reply: HookReply = passThrough()): void {
    this.outcome ??= outcome;
    this.#reply.resolve(reply);
  }

  /** Finds the call that the request is about. No other request can be matched to it after this. */
  #identify(): string[] | undefined {
    const { calls } = this.#options.output;
    if (!this.callId) {
      this.callId = calls.match(this.asked.attempt, awakeNow() - this.since < OVERTAKE_MS);
      if (this.callId) calls.advance(this.callId, 'asking');
    }
    return this.callId ? [this.callId] : undefined;
  }
}
