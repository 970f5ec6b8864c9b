import * as z from 'zod/mini';

const text = z.string();
const maybeText = z.catch(z.optional(text), undefined);
const object = z.record(text, z.unknown());

const common = {
  session_id: maybeText,
  transcript_path: maybeText,
  cwd: maybeText,
  /** Set in a subagent. */
  agent_id: maybeText,
  agent_type: maybeText,
  model: maybeText,
  context_window: z.catch(z.optional(z.object({ context_window_size: z.number() })), undefined),
};
const tool = { tool_name: text, tool_input: z.catch(object, {}) };

const hookSchema = z.discriminatedUnion('hook_event_name', [
  z.object({ hook_event_name: z.literal('SessionStart'), ...common, source: maybeText }),
  z.object({ hook_event_name: z.literal('UserPromptSubmit'), ...common, prompt: z.catch(text, ''), source: maybeText }),
  z.object({
    hook_event_name: z.literal('MessageDisplay'),
    ...common,
    message_id: text,
    index: z.number(),
    final: z.boolean(),
    delta: text,
  }),
  z.object({ hook_event_name: z.literal('PreToolUse'), ...common, ...tool, tool_use_id: text }),
  z.object({
    hook_event_name: z.literal('PermissionRequest'),
    ...common,
    ...tool,
    permission_suggestions: z.catch(z.array(z.looseObject({ type: text })), []),
  }),
  z.object({
    hook_event_name: z.enum(['PostToolUse', 'PostToolUseFailure']),
    ...common,
    tool_use_id: text,
    tool_name: maybeText,
    tool_input: z.catch(z.optional(object), undefined),
    tool_response: z.optional(z.unknown()),
  }),
  z.object({
    hook_event_name: z.literal('PostToolBatch'),
    ...common,
    tool_calls: z.catch(z.array(z.object({ tool_use_id: text, tool_name: text })), []),
  }),
  z.object({
    hook_event_name: z.literal('Elicitation'),
    ...common,
    mcp_server_name: z.catch(text, 'An MCP server'),
    message: z.catch(text, ''),
    url: maybeText,
    requested_schema: z.catch(object, {}),
  }),
  z.object({ hook_event_name: z.enum(['SubagentStart', 'PreCompact', 'SessionEnd']), ...common }),
  z.object({
    hook_event_name: z.literal('Stop'),
    ...common,
    session_crons: z.catch(z.array(z.object({ prompt: z.catch(text, '') })), []),
    background_tasks: z.catch(z.optional(z.array(object)), undefined),
  }),
  z.object({
    hook_event_name: z.literal('StopFailure'),
    ...common,
    error: maybeText,
    last_assistant_message: maybeText,
  }),
]);

export type Hook = z.infer<typeof hookSchema>;
export type HookName = Hook['hook_event_name'];
export type HookOf<Name extends HookName> = Hook & { hook_event_name: Name };

/** Claude Code sends SessionStart only to a command, and SessionEnd is asked for only where it matters. */
export const HTTP_HOOKS: HookName[] = [
  'UserPromptSubmit',
  'MessageDisplay',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'Elicitation',
  'SubagentStart',
  'Stop',
  'StopFailure',
  'PreCompact',
];

/** The fields that Tandem uses, or `undefined` for a payload that lacks one it needs. */
export function parseHook(payload: unknown): Hook | undefined {
  return hookSchema.safeParse(payload).data;
}
