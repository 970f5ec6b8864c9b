import { DIALOG_GONE_MS } from '../timing.ts';
import type { Observation } from './observation.ts';

/** Watches Claude's own dialog for a held request. If it is answered there, Claude keeps the hook open and says nothing. */
export class DialogPresence {
  readonly #strokes: () => number;
  readonly #strokesAtFirst: number;
  #wasUp = false;
  #wasSeen = false;
  #hasStatus = false;
  #absentSince: number | undefined;

  /** `strokes` counts what people have typed. */
  constructor(strokes: () => number) {
    this.#strokes = strokes;
    this.#strokesAtFirst = strokes();
  }

  /** `mayBeAnothers` if a dialog that comes up now need not be this request's. */
  observe({ box, status }: Observation, mayBeAnothers: boolean): void {
    const isUp = status ? status.status === 'waiting' : !box;
    this.#wasSeen ||= isUp && !this.#wasUp && !mayBeAnothers;
    this.#wasUp = isUp;
    this.#hasStatus = status !== undefined;
    this.#absentSince = isUp || !box ? undefined : (this.#absentSince ?? performance.now());
  }

  /** It was there, someone has typed, and it is not there now. */
  get wasAnswered(): boolean {
    return this.#wasSeen && this.#absentSince !== undefined && this.#strokes() > this.#strokesAtFirst;
  }

  /** It can come and go between two looks. Only without a status can one that was never seen be still to come. */
  get hasGone(): boolean {
    return (this.#wasSeen || this.#hasStatus) && this.isAbsent;
  }

  /** It has not been there for a while. The request of a teammate or a background agent never has one. */
  get isAbsent(): boolean {
    return this.#absentSince !== undefined && performance.now() - this.#absentSince > DIALOG_GONE_MS;
  }
}
