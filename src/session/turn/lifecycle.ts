import type { MessageState, Setback } from '../../model/messages.ts';

export type Signal =
  | { type: 'typed' }
  | { type: 'taken' }
  /** Claude Code has shown that it does not have the message. */
  | { type: 'returned'; setback: Setback }
  /** Nothing more will be heard of it. */
  | { type: 'given-up'; setback: Setback };

/** A message's next state. Only what was never typed, or what Claude gave back, is ever said not to have been sent. */
export function advance(message: MessageState, signal: Signal): MessageState {
  const { state } = message;
  if (state === 'returned') return message;
  switch (signal.type) {
    case 'typed':
      return state === 'queued' ? { state: 'typed' } : message;
    case 'taken':
      return state === 'taken' ? message : { state: 'taken' };
    case 'returned':
      return { state: 'returned', setback: signal.setback };
    case 'given-up':
      return state === 'unknown'
        ? message
        : { state: state === 'queued' ? 'returned' : 'unknown', setback: signal.setback };
  }
}
