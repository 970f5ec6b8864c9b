import { awakeNow } from '../../lib/waiting.ts';
import type { Keyboard } from '../keyboard/keyboard.ts';
import type { Observation } from '../screen/observation.ts';
import type { Dialog } from '../screen/read-dialog.ts';
import { DIALOG_GONE_MS, DIALOG_REPORTED_MS, VERDICT_MS } from '../timing.ts';

/** Watches Claude's own dialog for a call. If it is answered there, Claude keeps the hook open and says nothing. */
export class DialogPresence {
  /** The screen has shown this very dialog. */
  wasShown = false;
  /** Claude waits, and as far as can be told for this. */
  isUp = false;
  readonly #keyboard: Pick<Keyboard, 'strokes'>;
  readonly #subject: string;
  readonly #strokesAtFirst: number;
  #wasUp = false;
  #absent: { since: number; limit: number } | undefined;

  /** `subject` is what the dialog is sure to show. */
  constructor(keyboard: Pick<Keyboard, 'strokes'>, subject: string) {
    this.#keyboard = keyboard;
    this.#subject = subject;
    this.#strokesAtFirst = keyboard.strokes;
  }

  /** Whether a person has typed since the request. */
  get wasTouched(): boolean {
    return this.#keyboard.strokes > this.#strokesAtFirst;
  }

  /** The dialog has been on the screen, and is not now. */
  get isLeaving(): boolean {
    return this.#wasUp && !this.isUp;
  }

  /** The dialog has been away for too long to come, or to come back. */
  get hasGone(): boolean {
    return !!this.#absent && awakeNow() - this.#absent.since > this.#absent.limit;
  }

  isAbout(dialog: Dialog | undefined): boolean {
    return !!dialog && dialog.text.replace(/[\s│]/g, '').includes(this.#subject);
  }

  /** Claude was slow over the text before it, and may be as slow over the dialog. */
  restartClock(): void {
    this.#absent = undefined;
  }

  /** `showsAnothers` if the screen has the dialog of another call. With several queued, Claude waits throughout. */
  observe({ box, dialog, status }: Observation, showsAnothers: boolean): void {
    const isShown = this.isAbout(dialog);
    this.wasShown ||= isShown;
    const wasPassed = this.wasShown && !isShown && showsAnothers && this.wasTouched;
    this.isUp = (status ? status.status === 'waiting' : !box) && !wasPassed;
    this.#wasUp ||= this.isUp;
    // Only without a status can a dialog that was never seen be still to come.
    if (this.isUp || !(box || wasPassed) || !(status || this.#wasUp)) this.#absent = undefined;
    else this.#absent ??= { since: awakeNow(), limit: this.#limit(status?.isReported) };
  }

  #limit(isReported = false): number {
    if (this.#wasUp && this.wasTouched) return VERDICT_MS;
    return isReported ? DIALOG_REPORTED_MS : DIALOG_GONE_MS;
  }
}
