import { randomUUID } from 'node:crypto';
import { type Command, parseCommand, rewinds } from '../../claude/install/slash-commands.ts';
import { composeMessage } from '../../claude/keyboard/prompt-text.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import { needsSetup } from '../../claude/process/preflight.ts';
import { type Claude, cannotRewind } from '../../claude/run/claude.ts';
import { FIRST_SCREEN_MS } from '../../claude/timing.ts';
import { failureOf, TandemError } from '../../lib/errors.ts';
import { Serial } from '../../lib/waiting.ts';
import { END_TURN, type RewindOutcome, wasCutShort } from '../../model/outcomes.ts';
import { promptText } from '../../model/prompt.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { EventLog } from '../state/event-log.ts';
import type { Status } from '../state/status.ts';
import type { Messages, Request } from '../turn/messages.ts';
import type { Turn, Turns } from '../turn/turns.ts';
import type { ClaudeRunner } from './claude-runner.ts';
import type { ModeAndModel } from './mode-and-model.ts';
import { ownCommand } from './own-commands.ts';

interface Dependencies {
  spec: SessionSpec;
  /** For attachments, which last as long as the session's host. */
  folder: string;
  eventLog: EventLog;
  status: Status;
  messages: Messages;
  turns: Turns;
  runner: ClaudeRunner;
  modeAndModel: ModeAndModel;
}

export function commandIn(request: Request | undefined): Command | undefined {
  return request && parseCommand(promptText(request.prompt));
}

/** Takes viewers' messages to Claude's input box, one at a time. */
export class PromptSender {
  readonly #deps: Dependencies;
  readonly #inOrder = new Serial();
  #count = 0;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    deps.turns.due.on(({ request, turn }) => deps.turns.deliver(turn, () => this.#open(request, turn)));
    deps.turns.ending.on((outcome) => {
      const { opening, tokens } = deps.turns.current ?? {};
      const command = commandIn(opening);
      const hasAttachments = opening?.prompt.some(({ type }) => type === 'image' || type === 'attachment');
      if (command && hasAttachments && !tokens && !wasCutShort(outcome))
        deps.eventLog.notice(
          'warning',
          `/${command.name} is no message to Claude, so what was attached to it was not sent.`,
        );
    });
  }

  /** Sends a message into the running turn, which lasts until Claude has answered it too. */
  steer(request: Request): void {
    const { turns, messages } = this.#deps;
    const turn = turns.current;
    if (!turn || turn.life.signal.aborted) {
      turns.enqueue(request);
      return;
    }
    turn.messageIds.push(request.id);
    void turns.deliver(turn, () =>
      this.#send(request, turn).catch((error: unknown) =>
        messages.tell(request.id, { type: 'given-up', setback: { type: 'failed', error: failureOf(error) } }),
      ),
    );
  }

  /** Sends the words of a reply that no hook could carry. Past a question picker they go by resuming in a new Claude. */
  sendWords(text: string, isPastPicker: boolean): void {
    const request: Request = { id: randomUUID(), prompt: [{ type: 'text', text }] };
    this.#deps.messages.add(request);
    // Not in its turn among the deliveries: a message before it may be waiting for that picker to go.
    if (isPastPicker) void this.#deps.runner.stop();
    this.steer(request);
  }

  /** Words that begin with a name which Claude has no command for are a message, and a space makes them one. */
  resendAsText(id: string): boolean {
    const { turns } = this.#deps;
    const turn = turns.current;
    const request = turn?.opening;
    if (!turn || request?.id !== id || !commandIn(request)?.argument) return false;
    void turns.deliver(turn, () => this.#send(request, turn, ' '));
    return true;
  }

  /** Has Claude forget a prompt and all after it, between two turns. */
  rewind(recordId: string, viewerId: string): Promise<RewindOutcome> {
    const { turns, status } = this.#deps;
    return this.#inOrder.run(async () => {
      if (turns.current) return 'busy';
      if (status.current.background) return 'background-work';
      const claude = await this.#ready(AbortSignal.timeout(FIRST_SCREEN_MS));
      if (!claude || turns.current) return 'busy';
      return (await claude.rewind(recordId, viewerId)) ? 'rewound' : 'not-in-context';
    });
  }

  async #open(request: Request, turn: Turn): Promise<void> {
    const { spec, runner, messages } = this.#deps;
    const command = commandIn(request);
    const carryOut = command && ownCommand(this.#deps, command);
    if (carryOut) {
      messages.tell(request.id, { type: 'taken' });
      carryOut();
      turn.outcome = END_TURN;
    } else if (!runner.claude?.process.hasStarted() && needsSetup(claudeEnvironment(spec))) {
      throw new TandemError(
        'unavailable',
        'Claude Code has not been set up yet. Run "claude" in a terminal once, and finish its first-run screens. In CI, set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.',
      );
    } else await this.#send(request, turn);
  }

  #send(request: Request, { life: { signal } }: Turn, lead = ''): Promise<void> {
    const { folder, messages, runner } = this.#deps;
    const command = lead ? undefined : commandIn(request);
    return this.#inOrder.run(async () => {
      const composed = composeMessage(request, folder, `${++this.#count}.`);
      const message = { ...composed, text: lead + composed.text, isCommand: command !== undefined };
      const found = runner.claude?.wasReady ? runner.claude : undefined;
      for (let claude = await this.#ready(signal); claude; claude = await this.#ready(signal)) {
        if (command && rewinds(command.name) && !claude.hasMod) throw cannotRewind();
        const typed = (): void => messages.noteTyped(request.id, message.text, message.isCommand);
        if (await claude.submitter.send(message, signal, typed)) return;
        // A Claude that was dying when the message came has not died of it, and another is started.
        if (claude !== found || messages.get(request.id)?.state !== 'queued') await failIfGone(claude, signal);
      }
    });
  }

  /** A Claude that takes a prompt and has the user's choices, unless `signal` aborts first. */
  async #ready(signal: AbortSignal): Promise<Claude | undefined> {
    const { runner, modeAndModel, turns } = this.#deps;
    while (!signal.aborted) {
      await modeAndModel.applyWhileIdle();
      const wasReady = runner.claude?.wasReady;
      const claude = await runner.ensure();
      if (!(await claude.ready(signal))) await (wasReady || failIfGone(claude, signal));
      else if (!modeAndModel.isPending || (turns.isClaudeWorking && !modeAndModel.modeForApproval)) return claude;
      // A turn may be just about to end. In one that goes on, the mode changes under the next hook.
      else if (!(await claude.becomesIdle(signal))) return claude;
    }
    return undefined;
  }
}

async function failIfGone(claude: Claude, signal: AbortSignal): Promise<void> {
  const failure = signal.aborted ? undefined : await claude.failure();
  if (failure) throw failure;
}
