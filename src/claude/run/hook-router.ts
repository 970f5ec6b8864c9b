import { log } from '../../lib/log.ts';
import { END_TURN } from '../../model/outcomes.ts';
import type { StoredAnswer } from '../../model/questions.ts';
import { MODE_LABELS, type Mode } from '../../model/session.ts';
import {
  type Attempt,
  folderNamedBy,
  type HookEvent,
  type HookEventOf,
  HookReader,
  renaming,
  transcriptNamedBy,
} from '../hooks/events.ts';
import type { Hook } from '../hooks/payloads.ts';
import { askAboutCall, blockPrompt, denyCall, type HookReply, passThrough, stopTurn } from '../hooks/replies.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import { isModsCall } from '../stream/calls.ts';
import type { Emit } from '../stream/events.ts';
import type { LiveOutput } from '../stream/live-output.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import { askedFor, describeCall, isQuestionTool, isTaskTool, roleOf } from '../tools/tools.ts';
import { LIMIT_REACHED } from '../transcript/decode/notices.ts';
import type { Waits } from '../waits/waits.ts';
import type { Background } from './background.ts';
import type { Canceller } from './canceller.ts';
import type { Limits } from './limits.ts';
import type { PromptSubmitter } from './prompt-submitter.ts';
import type { Sources } from './sources.ts';

/** What a session decides while one of Claude's hooks waits. */
export interface HookOwner {
  /** Whether a call is a question that needs no card. `used` are the stored answers that `notice` tells of. */
  routeCall(attempt: Attempt): { reply: HookReply; notice?: string; used?: StoredAnswer[]; awaitsMessage?: boolean };
  /** A chance to change the mode in mid-turn. */
  applyMode(isBetweenRequests: boolean): Promise<void> | undefined;
  /** The mode that viewers show, while Claude is still in a wider one. */
  stricterMode(): { chosen: Mode; inForce: Mode | undefined } | undefined;
  /** The session's name, if Claude has yet to hear of it. */
  takeNewName(): string | undefined;
}

interface Dependencies {
  process: ClaudeProcess;
  owner: HookOwner;
  sources: Sources;
  output: Output;
  liveOutput: LiveOutput;
  background: Pick<Background, 'noteHook'>;
  work: Work;
  submitter: PromptSubmitter;
  canceller: Pick<Canceller, 'noteUsageLimit'>;
  waits: Waits;
  limits: Limits;
  emit: Emit;
}

/** Gives what each of Claude's hooks says to the part that it concerns, and answers it. */
export class HookRouter {
  readonly #deps: Dependencies;
  readonly #reader = new HookReader();

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  handle(hook: Hook, hungUp: AbortSignal): HookReply | Promise<HookReply> {
    const { sources, output, background, submitter, limits, owner } = this.#deps;
    const event = this.#reader.read(hook);
    if (event?.type === 'streamed') sources.noteHook(event);
    if (!event || event.type === 'streamed') return passThrough();
    log.info(`hook: ${event.type}`);
    log.text('hook', () => JSON.stringify(hook));
    this.#noteSessionFacts(hook, event);
    if (event.type === 'prompted' && !event.isOwn) submitter.noteAnnounced(event.prompt);
    // A turn's last record counts only after the hook that says it stops.
    sources.noteHook(event);
    output.read();
    background.noteHook(hook);
    if (event.type !== 'prompted') return this.#route(event, hungUp) ?? passThrough();
    const name = owner.takeNewName();
    const reply = name ? renaming(hook, this.#prompted(event), name) : this.#prompted(event);
    if (!event.isOwn) limits.notePrompt();
    return limits.hasBudget
      ? limits.budgetProblem().then((problem) => (problem ? blockPrompt(problem) : reply))
      : reply;
  }

  #noteSessionFacts(hook: Hook, event: HookEvent): void {
    const { output, sources, emit } = this.#deps;
    const [folder, path] = [folderNamedBy(hook), transcriptNamedBy(hook)];
    if (folder) emit({ type: 'moved', folder });
    const isAnother = !!path && output.follow(path);
    if (isAnother && event.type === 'started' && event.by === 'resume') {
      const text = 'This session now goes on with another conversation. Load it again to see that.';
      emit({ type: 'notice', level: 'info', text });
    }
    if (hook.context_window && !hook.agent_id && !sources.hasMod)
      emit({ type: 'context-size', tokens: hook.context_window.context_window_size });
  }

  #route(event: HookEvent, hungUp: AbortSignal): HookReply | Promise<HookReply> | undefined {
    const { waits, output, canceller } = this.#deps;
    switch (event.type) {
      case 'call-announced':
        return this.#beforeCall(event);
      case 'call-asks':
      case 'form-asked':
        return waits.hold(event, hungUp);
      case 'call-ended':
        return this.#afterCall(event);
      case 'calls-ended':
        return this.#afterCalls(event);
      case 'failed':
        if (event.isUsageLimit) canceller.noteUsageLimit();
        break;
      case 'started':
        if (event.by === 'clear') this.#cleared();
        break;
      case 'subagent-started':
        output.followSubagent(event.agentId);
        break;
      case 'compacting':
        output.beginCompaction();
        break;
    }
    return undefined;
  }

  #prompted({ prompt, isOwn, replyWith }: HookEventOf<'prompted'>): HookReply {
    const { process, waits, work, submitter } = this.#deps;
    if (isOwn) return passThrough();
    if (!work.isOn) work.tell({ type: 'submitted' });
    work.isCommand = false;
    process.input.noteAccepted();
    return replyWith([...waits.notes.takePartingWords(), ...submitter.takeContext(prompt)]);
  }

  async #beforeCall({ id, attempt }: HookEventOf<'call-announced'>): Promise<HookReply> {
    const { process, owner, output, liveOutput, work } = this.#deps;
    const { calls, follower } = output;
    // The cancel itself has the mod stop tasks.
    if (work.phase === 'cancelling' && !isModsCall(id)) return denyCall('The user cancelled the turn.');
    calls.announce(id, attempt);
    if (attempt.agentId) follower?.subagents.follow(attempt.agentId);
    if (attempt.agentId && !work.isOn) work.tell({ type: 'progress' });
    const { reply, notice: text, used, awaitsMessage } = owner.routeCall(attempt);
    const stored = used && { callId: id, answers: used };
    if (text) calls.noticeAt(id, { type: 'notice', level: 'info', text, stored, awaitsMessage });
    await owner.applyMode(false);
    if (roleOf(attempt.name) === 'has-live-output' && !attempt.input.run_in_background && follower)
      liveOutput.watch(id, follower.path, process.env);
    calls.advance(id, 'released');
    return this.#heldToMode(id, attempt) ?? reply;
  }

  /** No key reaches the mode while a dialog is up, so until then the hook stands in for a stricter one. */
  #heldToMode(id: string, attempt: Attempt): HookReply | undefined {
    const { chosen, inForce } = this.#deps.owner.stricterMode() ?? {};
    if (!chosen || askedFor(attempt) !== 'permission' || isQuestionTool(attempt.name) || isTaskTool(attempt.name))
      return undefined;
    const { kind } = describeCall({ ...attempt, id, cwd: '/' });
    const onlyReads = kind === 'read' || kind === 'search';
    if (kind === 'think' || (onlyReads && inForce !== 'bypassPermissions')) return undefined;
    const reason = `The user has switched to the mode ${MODE_LABELS[chosen].name}.`;
    return chosen === 'dontAsk' || (chosen === 'plan' && !onlyReads) ? denyCall(reason) : askAboutCall(reason);
  }

  #afterCall({ id, input, response, replyWith }: HookEventOf<'call-ended'>): HookReply {
    const { waits, output } = this.#deps;
    waits.ran(id, response);
    if (input) output.calls.noteInput(id, input);
    output.calls.advance(id, 'over');
    return replyWith(waits.notes.takeAfterCall(id));
  }

  async #afterCalls({ ids, agentId, replyWith }: HookEventOf<'calls-ended'>): Promise<HookReply> {
    const { output, submitter, owner, waits, limits, work } = this.#deps;
    for (const id of ids) output.calls.advance(id, 'over');
    const message = await limits.afterCalls(agentId !== undefined);
    if (message) {
      work.stop({ error: { code: 'claude-failed', message } });
      return stopTurn(LIMIT_REACHED);
    }
    if (!agentId) await submitter.awaitQueued();
    await owner.applyMode(!agentId);
    return replyWith(ids.flatMap((id) => waits.notes.takeAfterCall(id)));
  }

  #cleared(): void {
    const { waits, output, work, emit } = this.#deps;
    waits.notes.takePartingWords();
    emit({ type: 'tasks', tasks: [] });
    output.say('The conversation was cleared.');
    if (work.isCommand) work.tell({ type: 'stop', outcome: END_TURN });
  }
}
