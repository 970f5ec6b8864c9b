import { STILL_MS } from '../state/use-settled.ts';

/** A shift this small puts nothing else under a finger. */
const TOLERANCE_PX = 4;

export type Standing = 'out-of-view' | 'moving' | 'still';

/** Where something is on the screen at one moment. */
export interface Place {
  top: number;
  scrollTop: number;
  /** Stays the same for as long as the page itself neither scrolls nor lays anything out anew. */
  layout: string;
}

/** Follows one thing from frame to frame. Scrolling by the reader does not unsettle what they have in view. */
export class Stillness {
  #last: Place | undefined;
  #restingTop = 0;
  #since = 0;

  /** `place` is unset while it is out of view. */
  look(place: Place | undefined, now: number): Standing {
    const last = this.#last;
    this.#last = place;
    if (!place) return 'out-of-view';
    if (last && last.layout === place.layout && last.scrollTop !== place.scrollTop) this.#restingTop = place.top;
    if (!last || Math.abs(place.top - this.#restingTop) > TOLERANCE_PX) {
      this.#restingTop = place.top;
      this.#since = now;
    }
    return now - this.#since >= STILL_MS ? 'still' : 'moving';
  }
}
