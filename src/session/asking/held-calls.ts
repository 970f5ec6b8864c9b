import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { HookOf } from '../../claude/hooks/payloads.ts';
import {
  decidePermission,
  type HookReply,
  type PermissionDecision,
  passThrough,
  setMode,
} from '../../claude/hooks/replies.ts';
import type { Sight } from '../../claude/screen/observation.ts';
import { describeCall } from '../../claude/tools/describe.ts';
import { previewCall } from '../../claude/tools/preview.ts';
import { answersMessage } from '../../claude/tools/questions.ts';
import { messageOf } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { oneLine } from '../../lib/text.ts';
import { type Pending, pending } from '../../lib/waiting.ts';
import type { QuestionCard, Reply } from '../../model/cards.ts';
import { rememberAnswers } from '../../store/preferences.ts';
import type { Attempt } from '../conversation/calls.ts';
import type { SessionParts } from '../parts.ts';
import { CANCELLED, END_TURN } from '../turn/turn-state.ts';
import { type ApprovalCard, cardFor, decisionFor, modeAfter } from './approval-cards.ts';
import { drainUntilRecorded, identifyCall } from './await-text.ts';
import { DialogPresence } from './dialog-presence.ts';
import { Verdicts } from './lost-replies.ts';
import { Asides } from './notes-for-model.ts';

const STOP: PermissionDecision = { behavior: 'deny', message: 'The user cancelled the turn.', interrupt: true };
/** Characters: enough for a command, and not a whole file. */
const EDIT_SHOWN = 400;
const ANSWERED_THERE = "It was answered in Claude's own dialog.";
const TEXT_MAY_BE_MISSING = 'Claude has not finished writing its message, so some of its explanation may be missing.';

/** One call that waits for a person, from its PermissionRequest until it no longer does. */
interface Approval {
  attempt: Attempt;
  reply: Pending<HookReply>;
  /** How many of Claude's requests are held for it. It may ask again, and it may hang up. */
  hooks: number;
  over: AbortController;
  dialog: DialogPresence;
  card?: ApprovalCard;
}

/** Turns each PermissionRequest into a card, after the text that explains it, and the card's reply into a decision. */
export class Approvals {
  readonly asides = new Asides();
  readonly #parts: SessionParts;
  readonly #verdicts: Verdicts;
  readonly #open = new Set<Approval>();

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#verdicts = new Verdicts(parts.conversation);
    parts.conversation.calls.changed.on(() => this.#closeFinished());
  }

  get isWaiting(): boolean {
    return this.#open.size > 0;
  }

  async request(hook: HookOf<'PermissionRequest'>, hungUp: AbortSignal): Promise<HookReply> {
    if (this.#parts.turns.phase === 'cancelling') return this.#interrupt();
    const attempt = { name: hook.tool_name, input: hook.tool_input, agentId: hook.agent_id };
    const approval = this.#askedAgain(attempt) ?? this.#begin(attempt, hook);
    approval.hooks++;
    hungUp.addEventListener('abort', () => {
      log.info('Claude hung up on a held request');
      approval.hooks--;
    });
    return approval.reply.promise;
  }

  /** PostToolUse tells what Claude really went on with. */
  ran(callId: string, response: unknown): void {
    this.#verdicts.ran(callId, response);
  }

  /**
   * For a dialog that is still up after its reply. Claude ignores our hook once one of the user's has allowed the call,
   * and under a rule that asks. True if the reply goes on as a message, as no key is ever sent to a picker.
   */
  resendIgnored(): boolean {
    const ignored = this.#verdicts.takeIgnored();
    if (!ignored) return false;
    const { card, reply, decision } = ignored;
    const needsWords = card.kind === 'question' || (decision.behavior === 'deny' && reply.type === 'refuse');
    if (needsWords) this.#parts.courier.sendPastPicker(asMessage(card, reply, decision));
    else
      this.#parts.conversation.notice(
        'warning',
        `Claude Code did not take the answer to "${card.title}", and asks again.`,
      );
    return needsWords;
  }

  observe(sight: Sight): void {
    for (const approval of this.#open) this.#closeIfGone(approval, sight);
  }

  /** Refuses all that waits, in the way that stops the turn. */
  cancel(): void {
    for (const approval of this.#open) {
      this.#close(approval, 'The turn was cancelled.', approval.hooks > 0 ? this.#interrupt() : undefined);
    }
  }

  closeAll(outcome: string): void {
    for (const approval of this.#open) this.#close(approval, outcome);
    this.#verdicts.clear();
  }

  #askedAgain(attempt: Attempt): Approval | undefined {
    if (this.#parts.conversation.calls.match(attempt, true)) return undefined;
    return [...this.#open].find((approval) => isDeepStrictEqual(approval.attempt, attempt));
  }

  #begin(attempt: Attempt, hook: HookOf<'PermissionRequest'>): Approval {
    const dialog = new DialogPresence(() => this.#parts.supervisor.claude?.keyboard.strokes ?? 0);
    const approval: Approval = { attempt, reply: pending(), hooks: 0, over: new AbortController(), dialog };
    this.#open.add(approval);
    this.#raise(approval, hook).catch((error: unknown) => this.#close(approval, messageOf(error)));
    return approval;
  }

  async #raise(approval: Approval, hook: HookOf<'PermissionRequest'>): Promise<void> {
    const { conversation, cards, supervisor, switcher, spec } = this.#parts;
    const { name, input, agentId } = approval.attempt;
    const { signal } = approval.over;
    const id = (await identifyCall(conversation, approval.attempt, signal)) ?? `unmatched-${randomUUID()}`;
    const isDrained = await drainUntilRecorded(conversation, [id], signal);
    if (signal.aborted) return;

    const parentId = conversation.calls.get(id)?.parentId;
    const call = previewCall(describeCall({ id, name, input, cwd: spec.cwd, parentId }));
    const suggestions = hook.permission_suggestions;
    const card = cardFor(
      { call, suggestions, closedModes: switcher.closedModes },
      {
        explanation: agentId ? conversation.transcripts.subagentWords(agentId) : conversation.explanation,
        askedBy: agentId && (conversation.transcripts.subagentName(agentId) ?? hook.agent_type ?? 'a subagent'),
        warning: isDrained ? undefined : TEXT_MAY_BE_MISSING,
      },
    );
    approval.card = card;
    this.#closeFinished();
    if (signal.aborted) return;
    cards.raise(card, {
      verify: () => {
        const sight = supervisor.claude?.terminal.look();
        conversation.transcripts.read();
        this.#closeIfGone(approval, sight);
      },
      settle: (reply) => this.#settle(approval, card, reply, decisionFor(card, reply, suggestions)),
    });
  }

  async #settle(
    approval: Approval,
    card: ApprovalCard,
    reply: Reply,
    decided: PermissionDecision,
  ): Promise<string | undefined> {
    const { conversation, courier, turns, switcher, status } = this.#parts;
    const isHeld = approval.hooks > 0;
    const decision = isHeld ? this.#withWantedMode(decided) : decided;
    this.#close(approval, '', decidePermission(decision));
    if (reply.type === 'in-chat') status.awaitMessage(true);
    if (!isHeld) courier.sendPastPicker(asMessage(card, reply, decision));
    else if (decision.behavior === 'allow') {
      conversation.calls.advance(card.call.id, 'allowed');
      switcher.adopt(modeAfter(decision));
    } else if (decision.interrupt) {
      turns.tell({ type: 'cancel', outcome: reply.type === 'refuse' && reply.interrupt ? CANCELLED : END_TURN });
      turns.tell({ type: 'interrupted' });
    }
    if (isHeld) {
      this.#verdicts.expect({ card, reply, decision });
      this.asides.note(card, reply, decision);
    }
    if (reply.type === 'option' && reply.input)
      conversation.notice('info', `Allowed with edited input: ${oneLine(JSON.stringify(reply.input), EDIT_SHOWN)}`);
    return card.kind === 'question' ? this.#remember(card, reply) : undefined;
  }

  /** With a dialog up the mode cannot be changed by key, but an approval can carry it. */
  #withWantedMode(decision: PermissionDecision): PermissionDecision {
    const mode = this.#parts.switcher.modeForApproval;
    if (decision.behavior !== 'allow' || !mode || modeAfter(decision)) return decision;
    return { ...decision, updatedPermissions: [...(decision.updatedPermissions ?? []), setMode(mode)] };
  }

  async #remember({ questions }: QuestionCard, reply: Reply): Promise<string | undefined> {
    if (reply.type !== 'answers' || !reply.remember) return undefined;
    try {
      await rememberAnswers({ cwd: this.#parts.spec.cwd, scope: reply.remember, questions, answers: reply.answers });
      return `Remembered for ${reply.remember === 'global' ? 'all projects' : 'this project'}.`;
    } catch (error) {
      const problem = `The answer was not remembered: ${messageOf(error)}`;
      this.#parts.conversation.notice('warning', problem);
      return problem;
    }
  }

  #interrupt(): HookReply {
    this.#parts.turns.tell({ type: 'interrupted' });
    return decidePermission(STOP);
  }

  #closeFinished(): void {
    for (const approval of this.#open) {
      const id = approval.card?.call.id;
      if (id && this.#parts.conversation.calls.stageOf(id) === 'over') this.#close(approval, ANSWERED_THERE);
    }
  }

  #closeIfGone(approval: Approval, sight: Sight | undefined): void {
    const { card, dialog, hooks } = approval;
    if (sight && dialog.hasGone(sight)) {
      this.#close(approval, ANSWERED_THERE);
      if (card) this.#parts.conversation.calls.advance(card.call.id, 'allowed');
    } else if (hooks === 0 && card?.kind !== 'question') {
      // With no hook to answer through, the dialog that is left becomes a card of its own. A picker never does.
      this.#close(approval, 'Claude no longer waits for this card.');
    }
  }

  #close(approval: Approval, outcome: string, reply: HookReply = passThrough()): void {
    this.#open.delete(approval);
    approval.over.abort();
    approval.reply.resolve(reply);
    if (approval.card) this.#parts.cards.withdraw(approval.card.id, outcome);
  }
}

/** What a decision would have told Claude, for a question whose hook has gone. */
function asMessage(card: ApprovalCard, reply: Reply, decision: PermissionDecision): string {
  if (decision.behavior === 'deny') return decision.message;
  return answersMessage(card.kind === 'question' ? card.questions : [], reply.type === 'answers' ? reply.answers : []);
}
