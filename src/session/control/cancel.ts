import { KEYS } from '../../claude/keyboard/keys.ts';
import { dismissAll } from '../../claude/keyboard/work-dialog.ts';
import type { Claude } from '../../claude/process/instance.ts';
import type { Sight } from '../../claude/screen/observation.ts';
import { log } from '../../lib/log.ts';
import type { SessionParts } from '../parts.ts';

/** A second Ctrl+C within 0.8 s exits Claude. */
const CTRL_C_GAP_MS = 1100;
/** A refusal that interrupts takes effect in about 100 ms, and its dialog goes with it. */
const REFUSAL_MS = 400;
/** Cancel always works: a Claude that is still busy after this is ended, and resumed at the next prompt. */
const LAST_RESORT_MS = 8000;

/** Stops Claude while the turn is being cancelled. No key is safe everywhere, so each look picks its own. */
export class Interrupter {
  readonly #parts: SessionParts;
  #since: number | undefined;
  #notBefore = 0;
  #lastCtrlC = Number.NEGATIVE_INFINITY;
  #hasQueued = false;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    parts.turns.ending.on(() => {
      this.#since = undefined;
      this.#hasQueued = false;
    });
  }

  /** A message was sent in mid-turn, and may be waiting in Claude's own queue. */
  noteQueued(): void {
    this.#hasQueued = true;
  }

  observe(claude: Claude, sight: Sight): void {
    const { turns, supervisor } = this.#parts;
    const turn = turns.current;
    if (turn.phase !== 'cancelling') return;
    const now = performance.now();
    if (this.#since === undefined) {
      this.#since = now;
      this.#notBefore = turn.isInterrupted ? now + REFUSAL_MS : now;
    }
    if (now - this.#since > LAST_RESORT_MS && sight.activity !== 'idle') {
      this.#since = now;
      void supervisor.stop().then(() => turns.current === turn && turns.tell({ type: 'quiet' }));
    } else if (now >= this.#notBefore && !claude.keyboard.isBorrowed && sight.activity !== 'idle') {
      this.#act(claude, sight, now).catch((error: unknown) => log.error('could not interrupt', error));
    }
  }

  async #act({ keyboard, terminal, input }: Claude, sight: Sight, now: number): Promise<void> {
    const { turns, conversation } = this.#parts;
    if (sight.dialog) {
      turns.tell({ type: 'interrupted' });
      await keyboard.borrow(() => dismissAll(terminal));
    } else if (this.#hasQueued && conversation.awaitsEcho) {
      this.#hasQueued = false;
      await input.dropQueued();
    } else if (sight.activity === 'busy' && now - this.#lastCtrlC >= CTRL_C_GAP_MS) {
      this.#lastCtrlC = now;
      terminal.press(KEYS.ctrlC);
      turns.tell({ type: 'interrupted' });
    }
  }
}
