import { asFields, asText } from '../../lib/fields.ts';

// What Claude Code's side of `tandem hook` looks like: a command hook that the user installs for a plain `claude`.

export const BEFORE_TOOL_EVENT = 'PreToolUse';

/** The entry for the user's `settings.json`. */
export const QUESTION_HOOK_SETTINGS = `{"hooks": {"${BEFORE_TOOL_EVENT}": [{
    "matcher": "AskUserQuestion|mcp__.*__AskUserQuestion",
    "hooks": [{"type": "command", "command": "tandem hook"}]
  }]}}`;

export interface ComingCall {
  toolName: string;
  input: unknown;
  projectFolder: string;
}

/** The call that a payload announces, if it is that kind. `env` is the hook's own environment. */
export function comingCall(payload: unknown, env: NodeJS.ProcessEnv): ComingCall | undefined {
  const { hook_event_name, tool_name, tool_input, cwd } = asFields(payload);
  if (hook_event_name !== BEFORE_TOOL_EVENT) return undefined;
  // The payload's `cwd` follows each `cd` of Claude's, and the project does not.
  const projectFolder = env.CLAUDE_PROJECT_DIR || asText(cwd) || '.';
  return { toolName: asText(tool_name), input: tool_input, projectFolder };
}
