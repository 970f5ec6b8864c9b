import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { STILL_MS } from '../state/hooks.ts';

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

/**
 * What is in here takes no press until it has been in view and still for a moment. Too many things can move a card to
 * listen for each, so its place is looked at in every frame, and once more at the press.
 */
export function TapGuard({ class: kind, children }: { class: string; children: ComponentChildren }): VNode {
  const element = useRef<HTMLFieldSetElement>(null);
  const [standing, setStanding] = useState<Standing>('moving');
  const [stillness] = useState(() => new Stillness());
  const look = (): Standing =>
    stillness.look(element.current ? placeOf(element.current) : undefined, performance.now());

  useLayoutEffect(() => {
    let frame = requestAnimationFrame(function again(): void {
      setStanding(look());
      frame = requestAnimationFrame(again);
    });
    // A hidden page gets no frames.
    document.addEventListener('visibilitychange', look);
    return () => {
      cancelAnimationFrame(frame);
      document.removeEventListener('visibilitychange', look);
    };
  }, []);

  const guard = (event: MouseEvent): void => {
    if (look() === 'still') return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <fieldset ref={element} class={`${kind} ${standing}`} aria-disabled={standing === 'moving'} onClickCapture={guard}>
      {children}
    </fieldset>
  );
}

function placeOf(element: HTMLElement): Place | undefined {
  const viewport = element.closest<HTMLElement>('.viewport');
  if (!viewport || document.hidden || element.closest('[inert]')) return undefined;
  const frame = viewport.getBoundingClientRect();
  const { top, bottom } = element.getBoundingClientRect();
  if (bottom <= frame.top || top >= frame.bottom) return undefined;
  const layout = [frame.top, frame.height, viewport.scrollHeight, viewport.dataset.ownScrolls].join();
  return { top, scrollTop: viewport.scrollTop, layout };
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
