import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** About two screens: enough to be drawn before a scroll gets there. */
const NEAR_MARGIN = '1500px 0px';

export function usePageVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useLayoutEffect(() => {
    const follow = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', follow);
    return () => document.removeEventListener('visibilitychange', follow);
  }, []);
  return visible;
}

/** Whether the element has come near the part of its `.viewport` that shows. Once true it stays so. */
export function useCameNear(target: RefObject<HTMLElement | null>, isAlready = false): boolean {
  const [isNear, setNear] = useState(isAlready);
  useLayoutEffect(() => {
    if (isNear || !target.current) return;
    const observer = new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && setNear(true), {
      root: target.current.closest('.viewport'),
      rootMargin: NEAR_MARGIN,
    });
    observer.observe(target.current);
    return () => observer.disconnect();
  }, [isNear]);
  return isNear;
}
