import { log } from '../../lib/log.ts';
import { awakeNow } from '../../lib/waiting.ts';
import { boundKeys, KEYS } from '../keyboard/keys.ts';
import { dismissAll } from '../keyboard/work-dialog.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Observation } from '../screen/observation.ts';
import { mayHoldDraft } from '../screen/read-input-box.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { isDismissable, showsAutomaticContinue } from '../screen/waiting.ts';
import type { Work } from '../stream/work.ts';
import { HALF_DRAWN_MS, INTERRUPT_GAP_MS, REFUSAL_MS, REPEAT_KEY_MS, UNSTOPPABLE_MS } from '../timing.ts';
import type { Background } from './background.ts';
import type { PromptSubmitter } from './prompt-submitter.ts';

interface Dependencies {
  process: ClaudeProcess;
  work: Work;
  submitter: Pick<PromptSubmitter, 'mayHaveQueued' | 'dropQueued'>;
  background: Pick<Background, 'stopWorkflows'>;
  /** Ends the process. */
  kill(): void;
}

interface Cancel {
  at: number;
  hasDroppedQueue: boolean;
}

/** Stops Claude when the user cancels. No key is safe everywhere, so each look picks its own. */
export class Canceller {
  readonly #deps: Dependencies;
  #notBefore = 0;
  #cancel: Cancel | undefined;
  /** Since the user's cancel nothing new has been asked of Claude, so it must not go on by itself either. */
  #mustStayStopped = false;
  /** Claude may then be set to go on when the limit resets, which a short terminal has no room to show. */
  #hasHitLimit = false;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    deps.work.began.on(() => {
      this.#cancel = undefined;
      this.#mustStayStopped = false;
      this.#hasHitLimit = false;
    });
    deps.process.keyboard.typed.on(() => {
      this.#mustStayStopped = false;
    });
  }

  noteUsageLimit(): void {
    this.#hasHitLimit = true;
  }

  keepStopped(): void {
    this.#mustStayStopped = true;
    this.#deps.process.terminal.changed.emit();
  }

  observe(observation: Observation): void {
    const { process, work, kill } = this.#deps;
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

  async #interrupt(observation: Observation, cancel: Cancel): Promise<void> {
    const { process, work, submitter, background } = this.#deps;
    const { keyboard, terminal } = process;
    if (isDismissable(observation)) {
      work.tell({ type: 'interrupted' });
      await keyboard.borrow(() => dismissAll(terminal));
    } else if (submitter.mayHaveQueued && !cancel.hasDroppedQueue) {
      cancel.hasDroppedQueue = true;
      await submitter.dropQueued();
    } else if (observation.activity === 'busy') {
      this.#pause(INTERRUPT_GAP_MS);
      work.tell({ type: 'interrupted' });
      void background.stopWorkflows();
      await keyboard.borrow(() => interrupt(terminal).finally(() => this.#pause(INTERRUPT_GAP_MS)));
    }
  }

  #callOffContinue(): void {
    const { keyboard, terminal } = this.#deps.process;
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

/**
 * Tells a busy Claude to stop, with whichever keys the user's bindings leave for that. Calls must be a second apart: a
 * second Ctrl+C sooner than that exits Claude, and a second Esc opens Rewind.
 */
async function interrupt(terminal: ClaudeTerminal): Promise<void> {
  const [anything, turn, agents] = (['interrupt', 'cancel', 'stopAgents'] as const).map((action) =>
    boundKeys(action, terminal.configFolder),
  );
  if (anything) return pressKeepingDraft(terminal, anything);
  const wait = { timeoutMs: HALF_DRAWN_MS };
  if (turn === KEYS.escape && terminal.look().box?.isInserting) {
    terminal.press(turn);
    await terminal.until(({ box }) => !box?.isInserting, wait);
  }
  if (turn && terminal.look().activity === 'busy') terminal.press(turn);
  // A background subagent ignores that key. Its own asks to be pressed twice.
  for (let presses = 0; agents && presses < 2; presses++) {
    if (await terminal.until(({ activity }) => activity !== 'busy', wait)) return;
    terminal.press(agents);
  }
}

/** Unless the main turn is running, Ctrl+C does nothing but erase a draft. Undo brings that back, pastes and all. */
async function pressKeepingDraft(terminal: ClaudeTerminal, keys: string): Promise<void> {
  const before = terminal.look().box;
  terminal.press(keys);
  const undo = before && mayHoldDraft(before) && boundKeys('undo', terminal.configFolder);
  if (!undo) return;
  const isErased = ({ box }: Observation): unknown => box?.isRead && !mayHoldDraft(box);
  if (!(await terminal.until(isErased, { timeoutMs: REPEAT_KEY_MS }))) return;
  if (!(await terminal.until(({ activity }) => activity !== 'busy', { timeoutMs: INTERRUPT_GAP_MS })))
    terminal.press(keys);
  terminal.press(undo);
}
