import { type Hook, type HookOf, isTaskNotification } from '../../claude/hooks/payloads.ts';
import { addContext, denyCall, type HookReply, passThrough } from '../../claude/hooks/replies.ts';
import { apiErrorKind } from '../../claude/transcript/decode/entries.ts';
import { log } from '../../lib/log.ts';
import { storedAnswers } from '../../store/preferences.ts';
import { askForm } from '../asking/forms.ts';
import { routeQuestion } from '../asking/question-route.ts';
import { LiveOutput } from '../conversation/live-output.ts';
import type { SessionParts } from '../parts.ts';
import { apiErrorOutcome } from '../turn/outcomes.ts';
import { END_TURN } from '../turn/turn-state.ts';

/** Gives each of Claude's hooks to the part that it concerns. */
export class HookRouter {
  readonly #parts: SessionParts;
  readonly #liveOutput: LiveOutput;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#liveOutput = new LiveOutput(parts);
  }

  handle(hook: Hook, hungUp: AbortSignal): HookReply | Promise<HookReply> {
    const { conversation, approvals, turns } = this.#parts;
    if (hook.hook_event_name === 'MessageDisplay') return this.#display(hook);
    log.info(`hook ${hook.hook_event_name}${hook.agent_id ? ' in a subagent' : ''}`);
    log.text('hook', () => JSON.stringify(hook));
    const pathBefore = conversation.transcripts.path;
    if (hook.transcript_path && !hook.agent_id) conversation.follow(hook.transcript_path);
    conversation.transcripts.read();

    switch (hook.hook_event_name) {
      case 'UserPromptSubmit':
        return this.#prompted(hook);
      case 'PreToolUse':
        return this.#beforeCall(hook);
      case 'PermissionRequest':
        return approvals.request(hook, hungUp);
      case 'PostToolBatch':
        return this.#afterBatch(hook);
      case 'Elicitation':
        return askForm(this.#parts, hook, hungUp);
      case 'PostToolUse':
      case 'PostToolUseFailure':
        return this.#afterCall(hook);
      case 'SessionStart':
        if (hook.source === 'clear') this.#cleared();
        if (hook.source === 'resume' && pathBefore && pathBefore !== conversation.transcripts.path)
          conversation.notice('info', 'This session now goes on with another conversation. Load it again to see that.');
        break;
      case 'SubagentStart':
        if (hook.agent_id) conversation.followSubagent(hook.agent_id);
        break;
      case 'PreCompact':
        if (!hook.agent_id) conversation.beginCompaction();
        break;
      case 'Stop':
        if (!hook.agent_id) turns.tell({ type: 'stop', outcome: END_TURN });
        break;
      case 'StopFailure':
        if (!hook.agent_id)
          turns.tell({ type: 'stop', outcome: apiErrorOutcome(apiErrorKind(hook.error), hook.last_assistant_message) });
        break;
    }
    return passThrough();
  }

  #display({ message_id, index, delta, agent_id }: HookOf<'MessageDisplay'>): HookReply {
    const { conversation, turns } = this.#parts;
    // A cancelled turn's last flush can come after its end.
    if (agent_id || ['idle', 'delivering', 'cancelling'].includes(turns.phase)) return passThrough();
    if (index === 0 && turns.phase !== 'stopping') turns.tell({ type: 'progress' });
    conversation.stream({ messageId: message_id, index, text: delta });
    return passThrough();
  }

  #prompted({ prompt }: HookOf<'UserPromptSubmit'>): HookReply {
    const { approvals, conversation, courier, dialogs, status, supervisor, turns } = this.#parts;
    const wasIdle = turns.phase === 'idle';
    turns.tell({ type: wasIdle ? 'progress' : 'submitted' });
    dialogs.isCommand = false;
    if (isTaskNotification(prompt)) return passThrough();
    supervisor.claude?.input.noteAccepted();
    status.awaitMessage(false);
    status.suggestTitle(prompt);
    const context = courier.takeContext();
    if (wasIdle && !context) conversation.expectTyped();
    const added = [...approvals.asides.takePartingWords(), ...(context ?? [])];
    return added.length > 0 ? addContext('UserPromptSubmit', added.join('\n')) : passThrough();
  }

  async #beforeCall({
    tool_use_id: id,
    tool_name: name,
    tool_input: input,
    agent_id: agentId,
  }: HookOf<'PreToolUse'>): Promise<HookReply> {
    const { audience, conversation, spec, status, switcher, turns } = this.#parts;
    if (turns.phase === 'cancelling') return denyCall('The user cancelled the turn.');
    if (agentId) conversation.transcripts.followSubagent(agentId);
    if (!agentId || turns.phase === 'idle') turns.tell({ type: 'progress' });
    conversation.calls.announce(id, { name, input, agentId });
    if (!agentId) conversation.expect('call', id, name);

    const { reply, notice, awaitsMessage } = routeQuestion({
      toolName: name,
      input,
      stored: (questions) => storedAnswers(spec.cwd, questions),
      chatViewer: spec.questions === 'card' ? undefined : audience.chatViewer,
    });
    if (notice) conversation.noticeAt(id, notice);
    if (awaitsMessage) status.awaitMessage(true);
    await switcher.applyUnderHook(false);
    if (name === 'Bash' && !input.run_in_background) this.#liveOutput.watch(id);
    conversation.calls.advance(id, 'released');
    return reply;
  }

  #afterCall(hook: HookOf<'PostToolUse' | 'PostToolUseFailure'>): HookReply {
    const { approvals, conversation } = this.#parts;
    if (hook.hook_event_name === 'PostToolUse') approvals.ran(hook.tool_use_id, hook.tool_response);
    if (hook.tool_input) conversation.noteInput(hook.tool_use_id, hook.tool_input);
    conversation.calls.advance(hook.tool_use_id, 'over');
    return approvals.asides.afterCall(hook.hook_event_name, hook.tool_use_id);
  }

  async #afterBatch({ tool_calls, agent_id }: HookOf<'PostToolBatch'>): Promise<HookReply> {
    const { conversation, courier, switcher } = this.#parts;
    for (const { tool_use_id, tool_name } of tool_calls) {
      conversation.calls.advance(tool_use_id, 'over');
      if (!agent_id) conversation.expect('result', tool_use_id, tool_name);
    }
    if (!agent_id) await courier.awaitSteering();
    await switcher.applyUnderHook(!agent_id);
    return passThrough();
  }

  #cleared(): void {
    const { approvals, conversation, feed, turns } = this.#parts;
    approvals.asides.takePartingWords();
    feed.add({ type: 'tasks', tasks: [] });
    conversation.say('The conversation was cleared.');
    turns.tell({ type: 'stop', outcome: END_TURN });
  }
}
