import { randomUUID } from 'node:crypto';
import { awakeNow } from '../../lib/clock.ts';
import { log } from '../../lib/log.ts';
import { pending } from '../../lib/waiting.ts';
import type { Reply } from '../../model/cards.ts';
import type { CardOutcome, Verdict } from '../../model/outcomes.ts';
import type { Mode } from '../../model/session.ts';
import type { HookEventOf } from '../hooks/events.ts';
import { type HookReply, passThrough } from '../hooks/replies.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Observation } from '../screen/observation.ts';
import { type Dialog, dialogIdentity } from '../screen/read-dialog.ts';
import type { Output } from '../stream/output.ts';
import type { TextBefore } from '../stream/source.ts';
import { OVERTAKE_MS, REDRAW_MS, REPEAT_KEY_MS } from '../timing.ts';
import { describeCall } from '../tools/describe.ts';
import { previewCall } from '../tools/preview.ts';
import { askedFor } from '../tools/roles.ts';
import { type CallCard, cardFor, subjectOf } from './call-cards.ts';
import { DialogPresence } from './dialog-presence.ts';
import { MAY_STILL_BE_WRITING, type Wait } from './reconciler.ts';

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
  /** What came up as it was released. */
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

  /** A background agent's is drawn only once its request has been answered. */
  get hasDialog(): boolean {
    return !this.asked.attempt.agentId || this.isReleased || this.dialog.wasShown;
  }

  hold(hungUp: AbortSignal): Promise<HookReply> {
    this.#requests++;
    hungUp.addEventListener('abort', () => {
      log.info('Claude hung up on a held request');
      this.#requests--;
      // It does that when its turn is stopped from the terminal.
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

  /** It was settled inside Claude Code, and this is what came of the call. */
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
