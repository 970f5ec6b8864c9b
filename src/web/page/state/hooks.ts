import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';

export interface Answer<Value> {
  value?: Value;
  problem?: string;
}

export interface Action {
  isBusy: boolean;
  /** Why the last run failed, until the next. */
  problem: string | undefined;
  run(task: () => Promise<unknown>): Promise<void>;
}

/** Longer than the gap in a double tap, and than a finger needs to stop once it is on its way down. */
export const STILL_MS = 450;

/** About two screens: enough to be drawn before a scroll gets there. */
const NEAR_MARGIN = '1500px 0px';

/** Asks whenever one of `keys` changes, unless `ask` is false. The last answer stays until the next has come. */
export function useAnswer<Value>(ask: (() => Promise<Value>) | false, keys: unknown[]): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value>>({});
  useEffect(() => {
    if (!ask) return;
    let isWanted = true;
    ask().then(
      (value) => isWanted && setAnswer({ value }),
      (error: unknown) => isWanted && setAnswer(({ value }) => ({ value, problem: messageOf(error) })),
    );
    return () => {
      isWanted = false;
    };
  }, [Boolean(ask), ...keys]);
  return answer;
}

/** For a control that asks something of the server, and shows a failure beside itself. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false, problem: undefined });
  const run = async (task: () => Promise<unknown>): Promise<void> => {
    setState({ isBusy: true, problem: undefined });
    setState({ isBusy: false, problem: await task().then(() => undefined, messageOf) });
  };
  return { ...state, run };
}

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
