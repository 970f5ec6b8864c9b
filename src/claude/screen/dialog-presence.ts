import type { Sight } from '../../claude/screen/observation.ts';

/** Between two dialogs in a row the input box can show for a frame, or for much longer on a loaded machine. */
const GONE_FOR_GOOD_MS = 3000;

/** Watches Claude's own dialog for a held request. If it is answered there, Claude keeps the hook open and says nothing. */
export class DialogPresence {
  readonly #strokes: () => number;
  readonly #strokesAtFirst: number;
  #wasSeen = false;
  #goneSince: number | undefined;

  /** `strokes` counts what people have typed. */
  constructor(strokes: () => number) {
    this.#strokes = strokes;
    this.#strokesAtFirst = strokes();
  }

  hasGone({ box, status }: Sight): boolean {
    const isUp = status ? status.status === 'waiting' : !box;
    this.#wasSeen ||= isUp;
    if (isUp || !box || !this.#wasSeen) {
      this.#goneSince = undefined;
      return false;
    }
    this.#goneSince ??= performance.now();
    return this.#strokes() > this.#strokesAtFirst || performance.now() - this.#goneSince > GONE_FOR_GOOD_MS;
  }
}
