import { interrupt } from '../../claude/keyboard/interrupt.ts';
import { KEYS } from '../../claude/keyboard/keys.ts';
import { dismissAll } from '../../claude/keyboard/work-dialog.ts';
import type { Claude } from '../../claude/process/instance.ts';
import type { Observation } from '../../claude/screen/observation.ts';
import { isDismissable, showsAutomaticContinue } from '../../claude/screen/waiting.ts';
import { INTERRUPT_GAP_MS, REFUSAL_MS, UNSTOPPABLE_MS } from '../../claude/timing.ts';
import { log } from '../../lib/log.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Turn } from '../turn/turn.ts';
import type { Turns } from '../turn/turns.ts';
import type { ClaudeRunner } from './claude-runner.ts';

interface Uses {
  conversation: Pick<Conversation, 'awaitsEcho'>;
  turns: Turns;
  runner: ClaudeRunner;
}

/** Stops Claude when the user cancels. No key is safe everywhere, so each look picks its own. */
export class Canceller {
  readonly #uses: Uses;
  #notBefore = 0;
  /** Since the user's cancel nothing new has been asked of Claude, so it must not go on by itself either. */
  #mustStayStopped = false;
  /** Claude may then be set to go on when the limit resets, which a short terminal has no room to show. */
  #hasHitLimit = false;

  constructor(uses: Uses) {
    this.#uses = uses;
    uses.turns.beginning.on(() => {
      this.#mustStayStopped = false;
      this.#hasHitLimit = false;
    });
    uses.runner.started.on(({ keyboard }) =>
      keyboard.typed.on(() => {
        this.#mustStayStopped = false;
      }),
    );
  }

  noteUsageLimit(): void {
    this.#hasHitLimit = true;
  }

  keepStopped(): void {
    this.#mustStayStopped = true;
    this.#uses.runner.claude?.terminal.changed.emit();
  }

  observe(claude: Claude, observation: Observation): void {
    const { turns, runner } = this.#uses;
    const turn = turns.current;
    if (!turn && observation.activity === 'idle' && this.#mustStayStopped) this.#callOffContinue(claude);
    if (turn?.state.phase !== 'cancelling' || observation.activity === 'idle') return;
    const now = performance.now();
    if (turn.cancelledAt === undefined && turn.state.stage !== 'asked') this.#pause(REFUSAL_MS);
    turn.cancelledAt ??= now;
    if (now - turn.cancelledAt > UNSTOPPABLE_MS) {
      // Cancel always works. The next prompt resumes the conversation.
      turn.cancelledAt = now;
      void runner.stop().then(() => turns.current === turn && turns.tell({ type: 'quiet' }));
    } else if (!claude.keyboard.isBorrowed) {
      this.#interrupt(claude, observation, turn).catch((error: unknown) => log.error('could not interrupt', error));
    }
  }

  async #interrupt({ keyboard, terminal, input }: Claude, observation: Observation, turn: Turn): Promise<void> {
    const { turns, conversation } = this.#uses;
    if (performance.now() < this.#notBefore) return;
    if (isDismissable(observation)) {
      turns.tell({ type: 'interrupted' });
      await keyboard.borrow(() => dismissAll(terminal));
    } else if (turn.mayHaveQueued && conversation.awaitsEcho) {
      turn.mayHaveQueued = false;
      await input.dropQueued();
    } else if (observation.activity === 'busy') {
      this.#pause(INTERRUPT_GAP_MS);
      turns.tell({ type: 'interrupted' });
      await interrupt(terminal);
    }
  }

  #callOffContinue({ keyboard, terminal }: Claude): void {
    if (keyboard.isBorrowed || performance.now() < this.#notBefore) return;
    if (!this.#hasHitLimit && !showsAutomaticContinue(terminal.screen.frame())) return;
    this.#hasHitLimit = false;
    this.#pause(INTERRUPT_GAP_MS);
    terminal.press(KEYS.escape);
  }

  #pause(ms: number): void {
    this.#notBefore = Math.max(this.#notBefore, performance.now() + ms);
  }
}
