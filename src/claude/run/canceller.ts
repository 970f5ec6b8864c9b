import { awakeNow } from '../../lib/clock.ts';
import { log } from '../../lib/log.ts';
import { interrupt } from '../keyboard/interrupt.ts';
import { KEYS } from '../keyboard/keys.ts';
import { dismissAll } from '../keyboard/work-dialog.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Observation } from '../screen/observation.ts';
import { isDismissable, showsAutomaticContinue } from '../screen/waiting.ts';
import type { Work } from '../stream/work.ts';
import { INTERRUPT_GAP_MS, REFUSAL_MS, UNSTOPPABLE_MS } from '../timing.ts';
import type { Sending } from './sending.ts';

interface Uses {
  process: ClaudeProcess;
  work: Work;
  sending: Pick<Sending, 'mayHaveQueued' | 'dropQueued'>;
  /** Ends the process. */
  kill(): void;
}

/** Stops Claude when the user cancels. No key is safe everywhere, so each look picks its own. */
export class Canceller {
  readonly #uses: Uses;
  #notBefore = 0;
  #cancel: { at: number; hasDroppedQueue: boolean } | undefined;
  /** Since the user's cancel nothing new has been asked of Claude, so it must not go on by itself either. */
  #mustStayStopped = false;
  /** Claude may then be set to go on when the limit resets, which a short terminal has no room to show. */
  #hasHitLimit = false;

  constructor(uses: Uses) {
    this.#uses = uses;
    uses.work.began.on(() => {
      this.#cancel = undefined;
      this.#mustStayStopped = false;
      this.#hasHitLimit = false;
    });
    uses.process.keyboard.typed.on(() => {
      this.#mustStayStopped = false;
    });
  }

  noteUsageLimit(): void {
    this.#hasHitLimit = true;
  }

  keepStopped(): void {
    this.#mustStayStopped = true;
    this.#uses.process.terminal.changed.emit();
  }

  observe(observation: Observation): void {
    const { process, work, kill } = this.#uses;
    const { state } = work;
    if (!work.isOn && observation.activity === 'idle' && this.#mustStayStopped) this.#callOffContinue();
    if (state.phase !== 'cancelling' || observation.activity === 'idle') return;
    if (!this.#cancel && state.stage !== 'asked') this.#pause(REFUSAL_MS);
    this.#cancel ??= { at: awakeNow(), hasDroppedQueue: false };
    // Cancel always works. The next prompt resumes the conversation.
    if (awakeNow() - this.#cancel.at > UNSTOPPABLE_MS) kill();
    else if (!process.keyboard.isBorrowed && awakeNow() >= this.#notBefore)
      this.#interrupt(observation, this.#cancel).catch((error: unknown) => log.error('could not interrupt', error));
  }

  async #interrupt(observation: Observation, cancel: { hasDroppedQueue: boolean }): Promise<void> {
    const { process, work, sending } = this.#uses;
    const { keyboard, terminal } = process;
    if (isDismissable(observation)) {
      work.tell({ type: 'interrupted' });
      await keyboard.borrow(() => dismissAll(terminal));
    } else if (sending.mayHaveQueued && !cancel.hasDroppedQueue) {
      cancel.hasDroppedQueue = true;
      await sending.dropQueued();
    } else if (observation.activity === 'busy') {
      this.#pause(INTERRUPT_GAP_MS);
      work.tell({ type: 'interrupted' });
      await interrupt(terminal);
    }
  }

  #callOffContinue(): void {
    const { keyboard, terminal } = this.#uses.process;
    if (keyboard.isBorrowed || awakeNow() < this.#notBefore) return;
    if (!this.#hasHitLimit && !showsAutomaticContinue(terminal.screen.frame())) return;
    this.#hasHitLimit = false;
    this.#pause(INTERRUPT_GAP_MS);
    terminal.press(KEYS.escape);
  }

  #pause(ms: number): void {
    this.#notBefore = Math.max(this.#notBefore, awakeNow() + ms);
  }
}
