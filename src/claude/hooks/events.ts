import type { PermissionUpdate } from '../tools/suggestions.ts';
import { type ApiErrorKind, apiErrorKind } from '../transcript/decode/entries.ts';
import { OwnPrompts } from './own-prompts.ts';
import type { Hook } from './payloads.ts';
import { addContext, type HookReply, passThrough } from './replies.ts';

/** A call as a hook describes it. */
export interface Attempt {
  name: string;
  input: Record<string, unknown>;
  /** Set in a subagent. */
  agentId: string | undefined;
}

/** The reply that tells the model these things beside what happened. With none it is no opinion. */
type Noting = (notes: string[]) => HookReply;

/** What a hook says, in Tandem's terms. */
export type HookEvent =
  | { type: 'started'; by: 'launch' | 'clear' | 'resume' }
  /** `isOwn` if Claude prompts itself. */
  | { type: 'prompted'; prompt: string; isOwn: boolean; noting: Noting }
  /** `isLast` comes when the message's stream has ended, in whatever way. */
  | { type: 'streamed'; messageId: string; index: number; text: string; isLast: boolean }
  | { type: 'call-announced'; id: string; attempt: Attempt }
  /** It does not say which call it is about. */
  | { type: 'call-asks'; attempt: Attempt; suggestions: PermissionUpdate[]; agentType?: string }
  | { type: 'call-ended'; id: string; input?: Attempt['input']; response: unknown; noting: Noting }
  /** All calls of a message have their results, and the next request follows. */
  | { type: 'calls-ended'; ids: string[]; agentId?: string; noting: Noting }
  | { type: 'form-asked'; server: string; message: string; url?: string; schema: Record<string, unknown> }
  | { type: 'subagent-started'; agentId: string }
  | { type: 'compacting' }
  | { type: 'stopped' }
  | { type: 'failed'; kind: ApiErrorKind; message?: string; isUsageLimit: boolean };

export type HookEventOf<Type extends HookEvent['type']> = Extract<HookEvent, { type: Type }>;

/** Reads one session's hooks, in the order in which they come. */
export class HookReader {
  readonly #ownPrompts = new OwnPrompts();

  /** `undefined` for what a subagent does that only matters in the main conversation. */
  read(hook: Hook): HookEvent | undefined {
    return inAnyAgent(hook) ?? (hook.agent_id ? undefined : inMainConversation(hook, this.#ownPrompts));
  }
}

function inAnyAgent(hook: Hook): HookEvent | undefined {
  const agentId = hook.agent_id;
  switch (hook.hook_event_name) {
    case 'PreToolUse':
      return {
        type: 'call-announced',
        id: hook.tool_use_id,
        attempt: { name: hook.tool_name, input: hook.tool_input, agentId },
      };
    case 'PermissionRequest':
      return {
        type: 'call-asks',
        attempt: { name: hook.tool_name, input: hook.tool_input, agentId },
        suggestions: hook.permission_suggestions,
        agentType: hook.agent_type,
      };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return {
        type: 'call-ended',
        id: hook.tool_use_id,
        input: hook.tool_input,
        response: hook.tool_response,
        noting: notingAt(hook.hook_event_name),
      };
    case 'PostToolBatch': {
      const ids = hook.tool_calls.map(({ tool_use_id }) => tool_use_id);
      return { type: 'calls-ended', ids, agentId, noting: notingAt(hook.hook_event_name) };
    }
    case 'Elicitation': {
      const { mcp_server_name: server, message, url, requested_schema: schema } = hook;
      return { type: 'form-asked', server, message, url, schema };
    }
    case 'SubagentStart':
      return agentId ? { type: 'subagent-started', agentId } : undefined;
    default:
      return undefined;
  }
}

/** The transcript that the main conversation is written to, if this hook names it. */
export function transcriptNamedBy(hook: Hook): string | undefined {
  return hook.agent_id ? undefined : hook.transcript_path;
}

function inMainConversation(hook: Hook, ownPrompts: OwnPrompts): HookEvent | undefined {
  switch (hook.hook_event_name) {
    case 'SessionStart':
      return { type: 'started', by: hook.source === 'clear' || hook.source === 'resume' ? hook.source : 'launch' };
    case 'UserPromptSubmit': {
      const { prompt } = hook;
      return {
        type: 'prompted',
        prompt,
        isOwn: ownPrompts.isSelfStarted(hook),
        noting: notingAt(hook.hook_event_name),
      };
    }
    case 'MessageDisplay':
      return { type: 'streamed', messageId: hook.message_id, index: hook.index, text: hook.delta, isLast: hook.final };
    case 'PreCompact':
      return { type: 'compacting' };
    case 'Stop':
      ownPrompts.noteSchedules(hook);
      return { type: 'stopped' };
    case 'StopFailure':
      return {
        type: 'failed',
        kind: apiErrorKind(hook.error),
        message: hook.last_assistant_message,
        isUsageLimit: hook.error === 'rate_limit',
      };
    default:
      return undefined;
  }
}

function notingAt(event: Parameters<typeof addContext>[0]): Noting {
  return (notes) => (notes.length > 0 ? addContext(event, notes.join('\n')) : passThrough());
}
