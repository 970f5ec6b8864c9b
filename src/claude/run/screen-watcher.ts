import { log } from '../../lib/log.ts';
import { awakeNow } from '../../lib/waiting.ts';
import type { Mode } from '../../model/session.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Observation } from '../screen/observation.ts';
import { LOOK_AGAIN_MS } from '../screen/terminal.ts';
import { saysThinking, showsAutomaticContinue } from '../screen/waiting.ts';
import type { Emit } from '../stream/events.ts';
import type { Work } from '../stream/work.ts';
import { FRAME_MS, STATUS_LAG_MS, UNANNOUNCED_WORK_MS } from '../timing.ts';
import type { Waits } from '../waits/waits.ts';
import type { Background } from './background.ts';
import type { Canceller } from './canceller.ts';
import type { PromptSubmitter } from './prompt-submitter.ts';

/** A card can stay open for hours, and a reply to it brings a look of its own. */
const WHILE_WAITING_MS = 250;

interface Dependencies {
  process: ClaudeProcess;
  owner: { isPromptWaiting(): boolean };
  work: Work;
  submitter: Pick<PromptSubmitter, 'isBusy'>;
  canceller: Canceller;
  background: Pick<Background, 'noteAutomaticContinue'>;
  waits: Waits;
  emit: Emit;
}

/** Looks at Claude whenever its screen changes, and steadily while anything goes on. An idle session costs nothing. */
export class ScreenWatcher {
  readonly #deps: Dependencies;
  #next: { timer: NodeJS.Timeout; ms: number } | undefined;
  #changedAt = 0;
  #hasWorked = false;
  #busySince: number | undefined;
  #mode: Mode | undefined;
  /** The retry that viewers were last told of. */
  #retry: string | undefined;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    deps.process.terminal.changed.on(() => {
      this.#changedAt = awakeNow();
      this.#lookIn(FRAME_MS);
    });
    deps.work.changed.on(() => this.#lookIn(0));
    deps.work.ended.on(() => {
      this.#retry = undefined;
      this.#hasWorked = true;
    });
    this.#lookIn(0);
  }

  #lookIn(ms: number): void {
    if (this.#next && this.#next.ms <= ms) return;
    clearTimeout(this.#next?.timer);
    const timer = setTimeout(() => {
      const { process, owner, work, waits } = this.#deps;
      this.#next = undefined;
      if (process.terminal.gone.aborted) return;
      try {
        this.#look();
      } catch (error) {
        log.error('a look at Claude failed', error);
      }
      const isUnsettled = this.#busySince !== undefined || awakeNow() - this.#changedAt < STATUS_LAG_MS;
      if (waits.isWaiting) this.#lookIn(WHILE_WAITING_MS);
      else if (work.isOn || owner.isPromptWaiting() || isUnsettled) this.#lookIn(LOOK_AGAIN_MS);
    }, ms);
    this.#next = { timer, ms };
  }

  #look(): void {
    const { process, waits, canceller, background, submitter, work, emit } = this.#deps;
    const { terminal, keyboard, input } = process;
    const observation = terminal.look();
    const { box, spinner } = observation;
    if (box?.mode && box.mode !== this.#mode) emit({ type: 'mode', mode: box.mode });
    this.#mode = box?.mode ?? this.#mode;
    // The mark of fast mode is drawn late at a start, and is right once Claude has worked.
    if (this.#hasWorked && box?.isFast !== undefined) emit({ type: 'speed', isFast: box.isFast });
    waits.observe(observation);
    canceller.observe(observation);
    if (box) background.noteAutomaticContinue(!work.isOn && showsAutomaticContinue(terminal.screen.frame()));
    if (work.isOn) emit({ type: 'status', facts: { doing: spinner, thinking: saysThinking(spinner) || undefined } });
    this.#noteRetry(observation);
    this.#noteUnannouncedWork(observation);
    work.observe(observation, submitter.isBusy || keyboard.isBorrowed || waits.isWaiting);
    if (box && !keyboard.isBorrowed && !submitter.isBusy)
      input.restoreDraft().catch((error: unknown) => log.error('a draft was not put back', error));
  }

  /** Retries show on the screen and nowhere else. Each is told once, not at every tick of its countdown. */
  #noteRetry({ box }: Observation): void {
    const { work, emit } = this.#deps;
    const retry = box?.retry?.replace(/\bin [\dhms. ]+/i, '');
    if (!work.isOn || !box?.retry || retry === this.#retry) return;
    this.#retry = retry;
    emit({ type: 'notice', level: 'warning', text: box.retry, isRetry: true });
  }

  #noteUnannouncedWork({ activity }: Observation): void {
    const { process, work } = this.#deps;
    const isUnexplained = activity === 'busy' && !work.isOn && !process.keyboard.isBorrowed;
    this.#busySince = isUnexplained ? (this.#busySince ?? awakeNow()) : undefined;
    if (this.#busySince !== undefined && awakeNow() - this.#busySince > UNANNOUNCED_WORK_MS)
      work.tell({ type: 'progress' });
  }
}
