import type { PermissionUpdate } from '../tools/suggestions.ts';
import { roleOf } from '../tools/tools.ts';
import { type ApiErrorKind, apiErrorKind } from '../transcript/decode/entries.ts';
import type { Hook, HookOf } from './payloads.ts';
import { addContext, type HookReply, passThrough } from './replies.ts';

/** A call as a hook describes it. */
export interface Attempt {
  name: string;
  input: Record<string, unknown>;
  /** Set in a subagent. */
  agentId: string | undefined;
}

/** Makes the reply that adds these notes to the model's context. With none it is no opinion. */
type ContextReply = (notes: string[]) => HookReply;

/** What a hook says, in Tandem's terms. */
export type HookEvent =
  | { type: 'started'; by: 'launch' | 'clear' | 'resume' }
  /** `isOwn` if Claude prompts itself. */
  | { type: 'prompted'; prompt: string; isOwn: boolean; replyWith: ContextReply }
  /** `isLast` comes when the message's stream has ended, in whatever way. */
  | { type: 'streamed'; messageId: string; index: number; text: string; isLast: boolean }
  | { type: 'call-announced'; id: string; attempt: Attempt }
  /** PermissionRequest, which does not say which call it is about. */
  | { type: 'call-asks'; attempt: Attempt; suggestions: PermissionUpdate[]; agentType?: string }
  | { type: 'call-ended'; id: string; input?: Attempt['input']; response: unknown; replyWith: ContextReply }
  /** All calls of a message have their results, and the next request follows. */
  | { type: 'calls-ended'; ids: string[]; agentId?: string; replyWith: ContextReply }
  | { type: 'form-asked'; server: string; message: string; url?: string; schema: Record<string, unknown> }
  | { type: 'subagent-started'; agentId: string }
  | { type: 'compacting' }
  | { type: 'stopped' }
  | { type: 'failed'; kind: ApiErrorKind; message?: string; isUsageLimit: boolean };

export type HookEventOf<Type extends HookEvent['type']> = Extract<HookEvent, { type: Type }>;

/** How Claude Code's own prompts begin, for as long as it does not name their `source`. */
const OWN_OPENING =
  /^\s*(<(task-notification|cross-session-message|agent-message|teammate-message|channel)[ >]|Your \S+ usage limit has reset\. Continue )/;
/** A Stop hook has only the beginning of a long scheduled prompt. */
const CUT_MARK = /…? ?\[\+\d+ chars\]$/;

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
        replyWith: contextReplyFor(hook.hook_event_name),
      };
    case 'PostToolBatch': {
      const ids = hook.tool_calls.map(({ tool_use_id }) => tool_use_id);
      return { type: 'calls-ended', ids, agentId, replyWith: contextReplyFor(hook.hook_event_name) };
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
        replyWith: contextReplyFor(hook.hook_event_name),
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

function contextReplyFor(event: Parameters<typeof addContext>[0]): ContextReply {
  return (notes) => (notes.length > 0 ? addContext(event, notes.join('\n')) : passThrough());
}

/** The folder that Claude works in, where this hook tells. Other hooks follow each `cd` of its shell. */
export function folderNamedBy(hook: Hook): string | undefined {
  if (hook.agent_id) return undefined;
  // A Claude that resumes in a worktree at first names the folder that it was started in.
  if (hook.hook_event_name === 'SessionStart') return hook.source === 'startup' ? hook.cwd : undefined;
  const hasMoved =
    hook.hook_event_name === 'PostToolBatch' &&
    hook.tool_calls.some(({ tool_name }) => roleOf(tool_name) === 'changes-folder');
  return hasMoved ? hook.cwd : undefined;
}

/** The reply, which also renames the session if this hook can. Unlike `/rename`, that needs no input box. */
export function renaming(hook: Hook, reply: HookReply, sessionTitle: string): HookReply {
  if (hook.hook_event_name !== 'UserPromptSubmit') return reply;
  return { hookSpecificOutput: { ...reply.hookSpecificOutput, hookEventName: 'UserPromptSubmit', sessionTitle } };
}

/** Tells the prompts that Claude gives itself from a person's. */
export class OwnPrompts {
  #scheduled: string[] = [];

  /** A scheduled prompt arrives looking as if it were typed, but the Stop before it has listed it. */
  noteSchedules({ session_crons }: Pick<HookOf<'Stop'>, 'session_crons'>): void {
    this.#scheduled = session_crons.map(({ prompt }) => prompt);
  }

  /** A schedule that was stored before Claude's first turn is not known here. Its record is the last word. */
  isSelfStarted({ prompt, source }: Pick<HookOf<'UserPromptSubmit'>, 'prompt' | 'source'>): boolean {
    if (source) return source !== 'user' && source !== 'sdk';
    const isScheduled = (listed: string): boolean =>
      CUT_MARK.test(listed) ? prompt.startsWith(listed.replace(CUT_MARK, '')) : prompt === listed;
    return OWN_OPENING.test(prompt) || this.#scheduled.some(isScheduled);
  }
}
