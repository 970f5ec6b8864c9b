import { asFields, asText } from '../../lib/fields.ts';

/** Agents that a call has set to work. `id` is the one by which Claude Code reports their end. */
export type Launch =
  /** `isBackground` if the call's result is not yet the subagent's report. */
  | { kind: 'subagent'; id: string; isBackground: boolean }
  | { kind: 'teammate'; id: string; name: string }
  | { kind: 'workflow'; id: string; runId: string; name: string };

/** Reads a tool's own account of a call: a record's `toolUseResult`, or a hook's `tool_response`. */
export function launchIn(account: unknown): Launch | undefined {
  const { status, agentId, resumedAgentId, name, taskId, runId, workflowName } = asFields(account);
  if (status === 'async_launched' && asText(runId))
    return { kind: 'workflow', id: asText(taskId), runId: asText(runId), name: asText(workflowName) };
  if (asText(resumedAgentId)) return { kind: 'subagent', id: asText(resumedAgentId), isBackground: true };
  const id = asText(agentId);
  if (!id) return undefined;
  if (status === 'teammate_spawned') return { kind: 'teammate', id, name: asText(name) };
  return { kind: 'subagent', id, isBackground: status === 'async_launched' };
}
