import type { Claude } from '../../claude/process/instance.ts';
import type { Observation } from '../../claude/screen/observation.ts';
import { LOOK_AGAIN_MS } from '../../claude/screen/terminal.ts';
import { saysThinking } from '../../claude/screen/waiting.ts';
import { FRAME_MS, STATUS_LAG_MS, UNANNOUNCED_WORK_MS } from '../../claude/timing.ts';
import { log } from '../../lib/log.ts';
import type { Asking } from '../asking/asking.ts';
import type { Canceller } from '../control/cancel.ts';
import type { ClaudeRunner } from '../control/claude-runner.ts';
import type { ModeAndModel } from '../control/mode-and-model.ts';
import type { PromptSender } from '../control/prompt-sender.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Status } from '../state/status.ts';
import type { Turns } from '../turn/turns.ts';

/** A card can stay open for hours, and a reply to it brings a look of its own. */
const WHILE_WAITING_MS = 250;
/** The response to a prompt waits for nothing but the next look. */
const WHILE_ENDING_MS = 5;

interface Uses {
  status: Status;
  conversation: Pick<Conversation, 'notice'>;
  turns: Turns;
  runner: ClaudeRunner;
  modeAndModel: ModeAndModel;
  sender: PromptSender;
  canceller: Canceller;
  asking: Asking;
}

/** Looks at Claude whenever its screen changes, and steadily while anything goes on. An idle session costs nothing. */
export class ScreenWatcher {
  readonly #uses: Uses;
  #timer: NodeJS.Timeout | undefined;
  #changedAt = 0;
  #busySince: number | undefined;

  constructor(uses: Uses) {
    this.#uses = uses;
    uses.runner.started.on(({ terminal }) =>
      terminal.changed.on(() => {
        this.#changedAt = performance.now();
        this.#lookIn(FRAME_MS);
      }),
    );
    uses.turns.changed.on(() => this.#lookIn(0));
  }

  #lookIn(ms: number): void {
    if (ms === 0) clearTimeout(this.#timer);
    else if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      const { runner, turns, asking } = this.#uses;
      const { claude } = runner;
      if (!claude) return;
      try {
        this.#look(claude);
      } catch (error) {
        log.error('a look at Claude failed', error);
      }
      const isUnsettled = this.#busySince !== undefined || performance.now() - this.#changedAt < STATUS_LAG_MS;
      if (asking.isWaiting) this.#lookIn(WHILE_WAITING_MS);
      else if (turns.current?.isAllOut) this.#lookIn(WHILE_ENDING_MS);
      else if (turns.current || isUnsettled) this.#lookIn(LOOK_AGAIN_MS);
    }, ms);
  }

  #look(claude: Claude): void {
    const { asking, canceller, sender, modeAndModel, turns } = this.#uses;
    const observation = claude.terminal.look();
    modeAndModel.observe(observation);
    asking.observe(claude, observation);
    canceller.observe(claude, observation);
    this.#noteSpinner(observation);
    this.#noteRetry(observation);
    this.#noteUnannouncedWork(claude, observation);
    turns.observe(observation, sender.isBusy || claude.keyboard.isBorrowed || asking.isWaiting);
    if (observation.box && !claude.keyboard.isBorrowed)
      claude.input.restoreDraft().catch((error: unknown) => log.error('a draft was not put back', error));
  }

  #noteSpinner({ spinner }: Observation): void {
    const { status, turns } = this.#uses;
    if (turns.current) status.update({ doing: spinner, thinking: saysThinking(spinner) || undefined });
  }

  /** Retries show on the screen and nowhere else. Each is told once, not at every tick of its countdown. */
  #noteRetry({ box }: Observation): void {
    const { turns, conversation } = this.#uses;
    const retry = box?.retry?.replace(/\bin [\dhms. ]+/i, '');
    if (!turns.current || !box?.retry || retry === turns.current.retry) return;
    turns.current.retry = retry;
    conversation.notice('warning', box.retry);
  }

  #noteUnannouncedWork({ keyboard }: Claude, { activity }: Observation): void {
    const { turns } = this.#uses;
    const isUnexplained = activity === 'busy' && !turns.current && !keyboard.isBorrowed;
    this.#busySince = isUnexplained ? (this.#busySince ?? performance.now()) : undefined;
    if (this.#busySince !== undefined && performance.now() - this.#busySince > UNANNOUNCED_WORK_MS)
      turns.tell({ type: 'progress' });
  }
}
