import type { ApiErrorKind } from '../../claude/transcript/decode/entries.ts';
import type { TurnOutcome } from '../../model/events.ts';

export function apiErrorOutcome(kind: ApiErrorKind, message = 'The request to the API failed.'): TurnOutcome {
  if (kind === 'refusal' || kind === 'max_tokens') return { stopReason: kind };
  if (kind === 'other') return { error: { code: 'claude-failed', message } };
  return {
    error: { code: 'login-required', message: `${message}\nTo sign in, run "claude auth login" in a terminal.` },
  };
}

/** Whether Claude was stopped in mid-work, and so may still write records of this turn. */
export function wasCutShort(outcome: TurnOutcome): boolean {
  return 'error' in outcome || outcome.stopReason === 'cancelled';
}
