import type { Claude } from '../../claude/process/instance.ts';
import type { Sight } from '../../claude/screen/observation.ts';
import { LOOK_AGAIN_MS } from '../../claude/screen/terminal.ts';
import { log } from '../../lib/log.ts';
import type { SessionParts } from '../parts.ts';

/** Lets a frame finish, and keeps looking out of the way of streamed text. */
const AFTER_CHANGE_MS = 15;
/** Work that no hook announced, such as `/compact` typed in a terminal, is a turn once it has lasted this long. */
const UNANNOUNCED_WORK_MS = 1500;

/** Looks at Claude whenever its screen changes, and steadily during a turn. An idle session costs nothing. */
export class Lookout {
  readonly #parts: SessionParts;
  #timer: NodeJS.Timeout | undefined;
  #busySince: number | undefined;
  #retry: string | undefined;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    parts.supervisor.started.on(({ terminal }) => terminal.changed.on(() => this.#lookIn(AFTER_CHANGE_MS)));
    parts.turns.changed.on(() => this.#lookIn(0));
  }

  #lookIn(ms: number): void {
    if (ms === 0) clearTimeout(this.#timer);
    else if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      const { supervisor, turns } = this.#parts;
      const { claude } = supervisor;
      if (!claude) return;
      try {
        this.#look(claude);
      } catch (error) {
        log.error('a look at Claude failed', error);
      }
      const isUnsettled = this.#busySince !== undefined || !claude.hasStarted();
      if (turns.phase !== 'idle' || isUnsettled) this.#lookIn(LOOK_AGAIN_MS);
    }, ms);
  }

  #look(claude: Claude): void {
    const { approvals, cards, courier, dialogs, interrupter, switcher, turns } = this.#parts;
    const sight = claude.terminal.look();
    switcher.observe(sight);
    approvals.observe(sight);
    dialogs.observe(claude, sight, approvals.isWaiting);
    interrupter.observe(claude, sight);
    this.#noteRetry(sight);
    this.#noteUnannouncedWork(claude, sight);
    turns.observe(sight, courier.isBusy || claude.keyboard.isBorrowed || approvals.isWaiting || cards.all.length > 0);
    if (sight.box && !claude.keyboard.isBorrowed)
      claude.input.restoreDraft().catch((error: unknown) => log.error('a draft was not put back', error));
  }

  /** Retries show on the screen and nowhere else. Each is told once, not at every tick of its countdown. */
  #noteRetry({ box }: Sight): void {
    const retry = box?.retry?.replace(/\bin [\dhms. ]+/i, '');
    if (this.#parts.turns.phase === 'idle') this.#retry = undefined;
    else if (box?.retry && retry !== this.#retry) {
      this.#retry = retry;
      this.#parts.conversation.notice('warning', box.retry);
    }
  }

  #noteUnannouncedWork({ keyboard }: Claude, { activity }: Sight): void {
    const { turns } = this.#parts;
    const isUnexplained = activity === 'busy' && turns.phase === 'idle' && !keyboard.isBorrowed;
    this.#busySince = isUnexplained ? (this.#busySince ?? performance.now()) : undefined;
    if (this.#busySince !== undefined && performance.now() - this.#busySince > UNANNOUNCED_WORK_MS)
      turns.tell({ type: 'progress' });
  }
}
