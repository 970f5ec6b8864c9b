import { randomUUID } from 'node:crypto';
import type { HappeningOf } from '../../claude/hooks/happenings.ts';
import { type HookReply, passThrough } from '../../claude/hooks/replies.ts';
import type { Claude } from '../../claude/process/instance.ts';
import { DialogPresence } from '../../claude/screen/dialog-presence.ts';
import type { Observation } from '../../claude/screen/observation.ts';
import { OVERTAKE_MS } from '../../claude/timing.ts';
import { describeCall } from '../../claude/tools/describe.ts';
import { previewCall } from '../../claude/tools/preview.ts';
import { askedFor } from '../../claude/tools/roles.ts';
import { log } from '../../lib/log.ts';
import { pending } from '../../lib/waiting.ts';
import type { Reply } from '../../model/cards.ts';
import type { Mode } from '../../model/session.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { MAY_STILL_BE_WRITING, TextBefore } from './await-text.ts';
import { type CallCard, cardFor } from './call-cards.ts';
import type { Wait } from './reconciler.ts';

const ANSWERED_THERE = "It was answered in Claude's own dialog.";

export interface HeldCallOptions {
  asked: HappeningOf<'call-asks'>;
  claude: Claude;
  cwd: string;
  conversation: Conversation;
  /** The modes that an approved plan may not lead to. */
  closedModes(): Mode[];
  settle(held: HeldCall, card: CallCard, reply: Reply): Promise<string | undefined>;
}

/** One call that waits for a person, from Claude's request until it no longer does. */
export class HeldCall implements Wait {
  readonly asked: HappeningOf<'call-asks'>;
  outcome: string | undefined;
  readonly #options: HeldCallOptions;
  readonly #reply = pending<HookReply>();
  readonly #dialog: DialogPresence;
  readonly #text: TextBefore;
  readonly #since = performance.now();
  /** How many of Claude's requests are held for it. It may ask again, and it may hang up. */
  #requests = 0;
  #callId: string | undefined;
  #card: CallCard | undefined;

  constructor(options: HeldCallOptions) {
    const { asked, claude, conversation } = options;
    this.#options = options;
    this.asked = asked;
    this.#dialog = new DialogPresence(() => claude.keyboard.strokes);
    this.#text = new TextBefore(conversation, askedFor(asked.attempt), asked.attempt.agentId);
    this.#identify();
  }

  get callId(): string | undefined {
    return this.#callId;
  }

  /** Whether there is a request to answer through. */
  get isHeld(): boolean {
    return this.#requests > 0;
  }

  hold(hungUp: AbortSignal): Promise<HookReply> {
    this.#requests++;
    hungUp.addEventListener('abort', () => {
      log.info('Claude hung up on a held request');
      this.#requests--;
    });
    return this.#reply.promise;
  }

  card(): CallCard | undefined {
    const { conversation, cwd, closedModes } = this.#options;
    const { attempt, suggestions, agentType } = this.asked;
    const state = this.#text.state(this.#identify());
    if (state === 'awaited') return undefined;
    const id = this.#callId ?? `unmatched-${randomUUID()}`;
    const { name, input, agentId } = attempt;
    const call = previewCall(describeCall({ id, name, input, cwd, parentId: conversation.calls.get(id)?.parentId }));
    this.#card = cardFor(
      { call, suggestions, closedModes: closedModes() },
      {
        explanation: this.#text.explanation,
        askedBy: agentId && (conversation.transcripts.subagentName(agentId) ?? agentType ?? 'a subagent'),
        warning: state === 'whole' ? undefined : MAY_STILL_BE_WRITING,
      },
    );
    return this.#card;
  }

  text(): { explanation: string; isWhole: boolean } {
    const isWhole = this.#text.state(this.#identify()) === 'whole';
    return { explanation: this.#text.explanation, isWhole };
  }

  async settle(reply: Reply): Promise<string | undefined> {
    return this.#card && this.#options.settle(this, this.#card, reply);
  }

  /** `isScreenTaken` if a dialog would be the main conversation's, or no call's at all. */
  observe(observation: Observation, isScreenTaken: boolean): void {
    const dialog = this.#dialog;
    const { attempt } = this.asked;
    dialog.observe(observation, isScreenTaken && !!attempt.agentId);
    // Whether an agent's request has a dialog is never certain, so one that went by itself says nothing of it.
    if (dialog.wasAnswered || (dialog.hasGone && !attempt.agentId)) {
      this.end(ANSWERED_THERE);
      if (this.#callId) this.#options.conversation.calls.advance(this.#callId, 'allowed');
    } else if (!this.isHeld && (askedFor(attempt) !== 'question' || dialog.isAbsent)) {
      // With no request to answer through, a dialog that is left becomes a card of its own. A picker never does.
      this.end('Claude no longer waits for this card.');
    }
  }

  /** Whether Claude still waits, going by all that is known without a look at it. */
  isOn(): boolean {
    const { claude, conversation } = this.#options;
    if (claude.terminal.gone.aborted) this.end('Claude Code has ended.');
    else if (this.#callId && conversation.calls.stageOf(this.#callId) === 'over') this.end(ANSWERED_THERE);
    return this.outcome === undefined;
  }

  end(outcome: string, reply: HookReply = passThrough()): void {
    this.outcome ??= outcome;
    this.#reply.resolve(reply);
  }

  /** Finds the call that the request is about. No other request can be matched to it after this. */
  #identify(): string[] | undefined {
    const { calls } = this.#options.conversation;
    if (!this.#callId) {
      this.#callId = calls.match(this.asked.attempt, performance.now() - this.#since < OVERTAKE_MS);
      if (this.#callId) calls.advance(this.#callId, 'asking');
    }
    return this.#callId ? [this.#callId] : undefined;
  }
}
