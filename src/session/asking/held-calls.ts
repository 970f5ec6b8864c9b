import { isDeepStrictEqual } from 'node:util';
import type { Attempt, HappeningOf } from '../../claude/hooks/happenings.ts';
import {
  decidePermission,
  type HookReply,
  modeAfter,
  type PermissionDecision,
  setMode,
} from '../../claude/hooks/replies.ts';
import type { Claude } from '../../claude/process/instance.ts';
import type { Observation } from '../../claude/screen/observation.ts';
import { declaredWait } from '../../claude/screen/waiting.ts';
import { messageOf } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import type { QuestionCard, Reply } from '../../model/cards.ts';
import { rememberAnswers } from '../../store/preferences.ts';
import type { ModeAndModel } from '../control/mode-and-model.ts';
import type { PromptSender } from '../control/prompt-sender.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Status } from '../state/status.ts';
import { CANCELLED, END_TURN } from '../turn/turn-state.ts';
import type { Turns } from '../turn/turns.ts';
import { asMessage, type CallCard, decisionFor } from './call-cards.ts';
import { HeldCall } from './held-call.ts';
import type { LostReplies } from './lost-replies.ts';
import type { NotesForModel } from './notes-for-model.ts';

const STOP: PermissionDecision = { behavior: 'deny', message: 'The user cancelled the turn.', interrupt: true };
/** Characters: enough for a command, and not a whole file. */
const EDIT_SHOWN = 400;

interface Uses {
  status: Status;
  conversation: Conversation;
  turns: Turns;
  modeAndModel: ModeAndModel;
  sender: PromptSender;
  notes: NotesForModel;
  lostReplies: LostReplies;
}

/** Holds Claude's requests for a question, a permission or a plan, and answers each with its card's reply. */
export class HeldCalls {
  readonly #uses: Uses;
  #held: HeldCall[] = [];

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  get waits(): HeldCall[] {
    this.#held = this.#held.filter((held) => held.isOn());
    return this.#held;
  }

  hold(asked: HappeningOf<'call-asks'>, claude: Claude, hungUp: AbortSignal): HookReply | Promise<HookReply> {
    if (this.#uses.turns.phase === 'cancelling') return this.#interrupt();
    return (this.#askedAgain(asked.attempt) ?? this.#begin(asked, claude)).hold(hungUp);
  }

  observe(observation: Observation): void {
    const isScreenTaken = this.#isMainHeld || declaredWait(observation) === 'dialog';
    for (const held of this.waits) held.observe(observation, isScreenTaken);
  }

  /** Whether a held request accounts for what is on the screen. An agent's leaves it free for any other dialog. */
  explains(observation: Observation): boolean {
    return this.#isMainHeld || (this.waits.length > 0 && declaredWait(observation) !== 'dialog');
  }

  /** Refuses all that waits, in the way that stops the turn. */
  cancel(): void {
    const waits = this.waits;
    for (const held of waits) held.end('The turn was cancelled.', decidePermission(STOP));
    if (waits.some(({ isHeld }) => isHeld)) this.#uses.turns.tell({ type: 'interrupted' });
  }

  get #isMainHeld(): boolean {
    return this.waits.some(({ asked }) => !asked.attempt.agentId);
  }

  #askedAgain(attempt: Attempt): HeldCall | undefined {
    if (this.#uses.conversation.calls.match(attempt, true)) return undefined;
    return this.waits.find(({ asked }) => isDeepStrictEqual(asked.attempt, attempt));
  }

  #begin(asked: HappeningOf<'call-asks'>, claude: Claude): HeldCall {
    const { conversation, status, modeAndModel } = this.#uses;
    const { cwd } = status.current;
    const closedModes = (): ModeAndModel['closedModes'] => modeAndModel.closedModes;
    const held = new HeldCall({ asked, claude, cwd, conversation, closedModes, settle: this.#settle.bind(this) });
    this.#held.push(held);
    return held;
  }

  async #settle(held: HeldCall, card: CallCard, reply: Reply): Promise<string | undefined> {
    const { conversation, sender, status } = this.#uses;
    const decided = decisionFor(card, reply, held.asked.suggestions);
    const decision = held.isHeld ? this.#withWantedMode(decided) : decided;
    held.end('It was answered.', decidePermission(decision));
    if (reply.type === 'in-chat') status.awaitMessage(true);
    if (held.isHeld) this.#followUp(card, reply, decision);
    else sender.sendPastPicker(asMessage(card, reply, decision));
    if (reply.type === 'option' && reply.input)
      conversation.notice('info', `Allowed with edited input: ${oneLine(JSON.stringify(reply.input), EDIT_SHOWN)}`);
    return card.kind === 'question' ? this.#remember(card, reply) : undefined;
  }

  #followUp(card: CallCard, reply: Reply, decision: PermissionDecision): void {
    const { conversation, turns, modeAndModel, notes, lostReplies } = this.#uses;
    lostReplies.expect({ card, reply, decision });
    notes.noteReply(card, reply, decision);
    if (decision.behavior === 'allow') {
      conversation.calls.advance(card.call.id, 'allowed');
      modeAndModel.adopt(modeAfter(decision));
    } else if (decision.interrupt) {
      turns.tell({ type: 'cancel', outcome: reply.type === 'refuse' && reply.interrupt ? CANCELLED : END_TURN });
      turns.tell({ type: 'interrupted' });
    }
  }

  /** With a dialog up the mode cannot be changed by key, but an approval can carry it. */
  #withWantedMode(decision: PermissionDecision): PermissionDecision {
    const mode = this.#uses.modeAndModel.modeForApproval;
    if (decision.behavior !== 'allow' || !mode || modeAfter(decision)) return decision;
    return { ...decision, updatedPermissions: [...(decision.updatedPermissions ?? []), setMode(mode)] };
  }

  async #remember({ questions }: QuestionCard, reply: Reply): Promise<string | undefined> {
    if (reply.type !== 'answers' || !reply.remember) return undefined;
    try {
      await rememberAnswers({
        cwd: this.#uses.status.current.cwd,
        scope: reply.remember,
        questions,
        answers: reply.answers,
      });
      return `Remembered for ${reply.remember === 'global' ? 'all projects' : 'this project'}.`;
    } catch (error) {
      const problem = `The answer was not remembered: ${messageOf(error)}`;
      this.#uses.conversation.notice('warning', problem);
      return problem;
    }
  }

  #interrupt(): HookReply {
    this.#uses.turns.tell({ type: 'interrupted' });
    return decidePermission(STOP);
  }
}
