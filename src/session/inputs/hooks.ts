import { type Happening, type HappeningOf, HookReader, transcriptNamedBy } from '../../claude/hooks/happenings.ts';
import type { Hook } from '../../claude/hooks/payloads.ts';
import { denyCall, type HookReply, passThrough } from '../../claude/hooks/replies.ts';
import { mayAddToTurns } from '../../claude/process/users-hooks.ts';
import { saysBusy } from '../../claude/screen/waiting.ts';
import { RECORD_DUE_MS } from '../../claude/timing.ts';
import { hasLiveOutput } from '../../claude/tools/roles.ts';
import { log } from '../../lib/log.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { Asking } from '../asking/asking.ts';
import type { Background } from '../control/background.ts';
import type { Canceller } from '../control/cancel.ts';
import type { ClaudeRunner } from '../control/claude-runner.ts';
import type { ModeAndModel } from '../control/mode-and-model.ts';
import type { PromptSender } from '../control/prompt-sender.ts';
import type { Receipts } from '../control/receipts.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { LiveOutput } from '../conversation/live-output.ts';
import type { Status } from '../state/status.ts';
import { apiErrorOutcome } from '../turn/outcomes.ts';
import { END_TURN } from '../turn/turn-state.ts';
import type { Turns } from '../turn/turns.ts';

interface Uses {
  spec: SessionSpec;
  status: Status;
  conversation: Conversation;
  liveOutput: LiveOutput;
  background: Pick<Background, 'noteHook' | 'hasTeammate'>;
  turns: Turns;
  runner: ClaudeRunner;
  modeAndModel: ModeAndModel;
  sender: PromptSender;
  receipts: Pick<Receipts, 'takeIfAtWork'>;
  canceller: Canceller;
  asking: Asking;
}

/** Gives what each of Claude's hooks says to the part that it concerns. */
export class HookRouter {
  readonly #uses: Uses;
  readonly #reader = new HookReader();

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  handle(hook: Hook, hungUp: AbortSignal): HookReply | Promise<HookReply> {
    const { conversation } = this.#uses;
    const happening = this.#reader.read(hook);
    if (!happening) return passThrough();
    if (happening.type === 'streamed') return this.#streamed(happening);
    log.info(`hook: ${happening.type}`);
    log.text('hook', () => JSON.stringify(hook));
    const [pathBefore, path] = [conversation.transcripts.path, transcriptNamedBy(hook)];
    if (path) conversation.follow(path);
    if (
      happening.type === 'started' &&
      happening.by === 'resume' &&
      pathBefore &&
      pathBefore !== conversation.transcripts.path
    )
      conversation.notice('info', 'This session now goes on with another conversation. Load it again to see that.');
    // A turn's last record counts only after the hook that says it stops.
    this.#noteStop(happening);
    conversation.transcripts.read();
    this.#uses.background.noteHook(hook);
    return this.#route(happening, hungUp) ?? passThrough();
  }

  #route(happening: Happening, hungUp: AbortSignal): HookReply | Promise<HookReply> | undefined {
    const { asking, conversation, runner } = this.#uses;
    switch (happening.type) {
      case 'prompted':
        return this.#prompted(happening);
      case 'call-announced':
        return this.#beforeCall(happening);
      case 'call-asks':
      case 'form-asked':
        return runner.claude && asking.hold(happening, runner.claude, hungUp);
      case 'call-ended':
        return this.#afterCall(happening);
      case 'calls-ended':
        return this.#afterCalls(happening);
      case 'stopped':
        if (happening.lastWords) this.#stoppedWith(happening.lastWords);
        break;
      case 'started':
        if (happening.by === 'clear') this.#cleared();
        break;
      case 'subagent-started':
        conversation.followSubagent(happening.agentId);
        break;
      case 'compacting':
        conversation.beginCompaction();
        break;
    }
    return undefined;
  }

  #noteStop(happening: Happening): void {
    const { canceller, conversation, turns } = this.#uses;
    if (happening.type === 'stopped') {
      conversation.stopped();
      turns.tell({ type: 'stop', outcome: END_TURN });
    } else if (happening.type === 'failed') {
      if (happening.isUsageLimit) canceller.noteUsageLimit();
      turns.tell({ type: 'stop', outcome: apiErrorOutcome(happening.kind, happening.message) });
    }
  }

  /** Claude shows as idle some 50 ms before it writes the turn's last record. */
  #stoppedWith(lastWords: string): void {
    const { spec, conversation, runner, turns } = this.#uses;
    const { claude } = runner;
    const turn = turns.current;
    if (!claude || !conversation.endsWith(lastWords) || conversation.hasBackgroundSubagent) return;
    // A status that lags would still tell of the time before this turn.
    if (mayAddToTurns(spec, claude.env) || !saysBusy(claude.terminal.look())) return;
    turns.tell({ type: 'all-out' });
    // A hook that is in no settings file, such as a skill's, may be holding Claude or have sent it on.
    setTimeout(
      () => turn === turns.current && turn?.isAllOut && turns.tell({ type: 'stop', outcome: END_TURN }),
      RECORD_DUE_MS,
    );
  }

  #streamed(delta: HappeningOf<'streamed'>): HookReply {
    const { background, conversation, turns } = this.#uses;
    // A teammate's message starts Claude with no hook, and while there is one no turn's end is recorded.
    const hasStopped = turns.phase === 'background' || (turns.phase === 'stopping' && background.hasTeammate);
    if (delta.index === 0 && (turns.phase === 'idle' || hasStopped)) conversation.expectCause();
    // A message's last flush can come after its turn's stop, and even after its record.
    const isWork = conversation.words.streamed(delta) && delta.index === 0 && turns.phase !== 'stopping';
    if (isWork) turns.tell({ type: 'progress' });
    return passThrough();
  }

  #prompted({ prompt, isOwn, noting }: HappeningOf<'prompted'>): HookReply {
    const { asking, conversation, receipts, status, runner, turns } = this.#uses;
    const wasIdle = turns.phase === 'idle';
    if (turns.phase !== 'working') conversation.words.beginTurn();
    turns.tell({ type: wasIdle ? 'progress' : 'submitted' });
    if (wasIdle || isOwn) conversation.expectCause();
    if (isOwn) return passThrough();
    if (turns.current) turns.current.isCommand = false;
    receipts.takeIfAtWork();
    runner.claude?.input.noteAccepted();
    status.awaitMessage(false);
    status.suggestTitle(prompt);
    const context = turns.current?.contexts.shift() ?? [];
    return noting([...asking.notes.takePartingWords(), ...context]);
  }

  async #beforeCall(announced: HappeningOf<'call-announced'>): Promise<HookReply> {
    const { asking, conversation, liveOutput, runner, modeAndModel, turns } = this.#uses;
    const { id, attempt } = announced;
    if (turns.phase === 'cancelling') return denyCall('The user cancelled the turn.');
    if (!attempt.agentId || turns.phase === 'idle') turns.tell({ type: 'progress' });
    conversation.announceCall(id, attempt);
    const reply = asking.route(announced);
    await modeAndModel.applyUnderHook(false);
    const { path } = conversation.transcripts;
    if (hasLiveOutput(attempt) && path && runner.claude) liveOutput.watch(id, path, runner.claude.env);
    conversation.calls.advance(id, 'released');
    return reply;
  }

  #afterCall({ id, input, response, noting }: HappeningOf<'call-ended'>): HookReply {
    const { asking, conversation } = this.#uses;
    asking.ran(id, response);
    if (input) conversation.calls.noteInput(id, input);
    conversation.calls.advance(id, 'over');
    return noting(asking.notes.takeAfterCall(id));
  }

  async #afterCalls({ calls, agentId }: HappeningOf<'calls-ended'>): Promise<HookReply> {
    const { conversation, sender, modeAndModel, turns } = this.#uses;
    for (const { id } of calls) conversation.calls.advance(id, 'over');
    if (!agentId) {
      // After a stream that failed, Claude goes on with the calls that it had.
      if (turns.phase === 'stopping') turns.tell({ type: 'progress' });
      conversation.expectResults(calls);
      await sender.awaitSteering();
    }
    await modeAndModel.applyUnderHook(!agentId);
    return passThrough();
  }

  #cleared(): void {
    const { asking, conversation, turns } = this.#uses;
    asking.notes.takePartingWords();
    conversation.cleared();
    turns.tell({ type: 'stop', outcome: END_TURN });
  }
}
