import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';

export interface Answer<Value> {
  value?: Value;
  problem?: string;
}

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
