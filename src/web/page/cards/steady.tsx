import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type Place, type Standing, Stillness } from './stillness.ts';

/**
 * What is in here takes no press until it has been in view and still for a moment. Too many things can move a card to
 * listen for each, so its place is looked at in every frame, and once more at the press.
 */
export function Steady({ class: kind, children }: { class: string; children: ComponentChildren }): VNode {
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
