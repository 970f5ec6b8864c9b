import { useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';

export interface Action {
  isBusy: boolean;
  /** Why the last run failed, until the next. */
  problem: string | undefined;
  run(task: () => Promise<unknown>): Promise<void>;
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
