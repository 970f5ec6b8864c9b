import { useEffect, useState } from 'preact/hooks';

/** Longer than the gap in a double tap, and than a finger needs to stop once it is on its way down. */
export const STILL_MS = 450;

/** False for a moment after `layout` has changed, when a button that removes something may have slid under a finger. */
export function useSettled(layout: string | number): boolean {
  const [settled, setSettled] = useState<string | number>();
  useEffect(() => {
    setSettled(undefined);
    const timer = setTimeout(() => setSettled(layout), STILL_MS);
    return () => clearTimeout(timer);
  }, [layout]);
  return settled === layout;
}
