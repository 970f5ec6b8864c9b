import type { Hook } from './payloads.ts';
import type { HookReply } from './replies.ts';

const MOVING_TOOLS = ['EnterWorktree', 'ExitWorktree'];

/** The folder that Claude works in, where this hook tells. Other hooks follow each `cd` of its shell. */
export function folderNamedBy(hook: Hook): string | undefined {
  if (hook.agent_id) return undefined;
  // A Claude that resumes in a worktree at first names the folder that it was started in.
  if (hook.hook_event_name === 'SessionStart') return hook.source === 'startup' ? hook.cwd : undefined;
  const hasMoved =
    hook.hook_event_name === 'PostToolBatch' &&
    hook.tool_calls.some(({ tool_name }) => MOVING_TOOLS.includes(tool_name));
  return hasMoved ? hook.cwd : undefined;
}

/** The reply, which also renames the session if this hook can. Unlike `/rename`, that needs no input box. */
export function renaming(hook: Hook, reply: HookReply, sessionTitle: string): HookReply {
  if (hook.hook_event_name !== 'UserPromptSubmit') return reply;
  return { hookSpecificOutput: { ...reply.hookSpecificOutput, hookEventName: 'UserPromptSubmit', sessionTitle } };
}
