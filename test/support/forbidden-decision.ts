/**
 * The PreToolUse decision that reads like "no opinion" and is not: under `claude -p` it ends the run before the tool
 * has run. This is the one file that may spell it. `tripwire.test.ts` lets only itself and one control test import it.
 */
export const FORBIDDEN_DECISION = 'defer';

export const FORBIDDEN_REPLY = {
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: FORBIDDEN_DECISION },
};
