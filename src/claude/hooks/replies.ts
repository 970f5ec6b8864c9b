import { asFieldsList, asTexts } from '../../lib/fields.ts';
import { isMode, type Mode } from '../../model/session.ts';
import type { PermissionUpdate } from '../tools/suggestions.ts';

export type PermissionDecision =
  | { behavior: 'allow'; updatedInput?: Record<string, unknown>; updatedPermissions?: PermissionUpdate[] }
  | { behavior: 'deny'; message: string; interrupt?: boolean };

export type ElicitationAction =
  { action: 'accept'; content: Record<string, unknown> } | { action: 'decline' | 'cancel' };

type ContextEvent = 'PreToolUse' | 'PostToolUse' | 'PostToolUseFailure' | 'PostToolBatch' | 'UserPromptSubmit';

/** All that Tandem ever says to a hook. No decision that PreToolUse can carry lets a call run. */
export interface HookReply {
  continue?: false;
  stopReason?: string;
  decision?: 'block';
  reason?: string;
  hookSpecificOutput?:
    | { hookEventName: 'PreToolUse'; permissionDecision: 'deny' | 'ask'; permissionDecisionReason: string }
    | { hookEventName: ContextEvent; additionalContext: string }
    | { hookEventName: 'UserPromptSubmit'; additionalContext?: string; sessionTitle: string }
    | { hookEventName: 'PermissionRequest'; decision: PermissionDecision }
    | ({ hookEventName: 'Elicitation' } & ElicitationAction);
}

/** No opinion: Claude goes on as if there were no hook. */
export function passThrough(): HookReply {
  return {};
}

/** Keeps a call from running. The model reads the reason as the call's result. */
export function denyCall(reason: string): HookReply {
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
  };
}

export function blockPrompt(reason: string): HookReply {
  return { decision: 'block', reason };
}

/** Keeps Claude from making its next request. */
export function stopTurn(stopReason: string): HookReply {
  return { continue: false, stopReason };
}

/** Has Claude ask a person, whatever its mode. */
export function askAboutCall(reason: string): HookReply {
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'ask', permissionDecisionReason: reason },
  };
}

/** No opinion, but something for the model to know. */
export function addContext(hookEventName: ContextEvent, additionalContext: string): HookReply {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

export function decidePermission(decision: PermissionDecision): HookReply {
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } };
}

export function answerElicitation(action: ElicitationAction): HookReply {
  return { hookSpecificOutput: { hookEventName: 'Elicitation', ...action } };
}

export function setMode(mode: Mode): PermissionUpdate {
  return { type: 'setMode', mode, destination: 'session' };
}

/** Lets a call go on as if there were no hook, with something for the model to know. */
export function noteBeforeCall(note: string): HookReply {
  return addContext('PreToolUse', note);
}

/** The mode that Claude is in once it has this decision, if that changes it. */
export function modeAfter(decision: PermissionDecision): Mode | undefined {
  const updates = decision.behavior === 'allow' ? (decision.updatedPermissions ?? []) : [];
  return updates.map(({ type, mode }) => type === 'setMode' && mode).findLast(isMode);
}

/** What a decision allows for the rest of the session. Rules are written as `--allowedTools` takes them. */
export function grantsIn(decision: PermissionDecision): { folders: string[]; rules: string[] } {
  const updates = decision.behavior === 'allow' ? (decision.updatedPermissions ?? []) : [];
  const lasting = updates.filter(({ destination }) => destination === 'session');
  const rules = lasting.flatMap(({ behavior, rules }) => (behavior === 'allow' ? asFieldsList(rules) : []));
  return {
    folders: lasting.flatMap(({ type, directories }) => (type === 'addDirectories' ? asTexts(directories) : [])),
    rules: rules.map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : `${toolName}`)),
  };
}

/** Without an `updatedInput` Claude's own dialog stays up, and with the plan in it the plan counts as edited. */
export function approvePlan(input: Record<string, unknown>, nextMode: Mode): PermissionDecision {
  const { plan: _plan, planFilePath: _path, ...updatedInput } = input;
  return { behavior: 'allow', updatedInput, updatedPermissions: [setMode(nextMode)] };
}
