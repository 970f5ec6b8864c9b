import { parseCommand, REWIND_ANCHOR, rewinds } from '../../claude/install/slash-commands.ts';
import { composeMessage, type Message } from '../../claude/keyboard/prompt-text.ts';
import type { Claude } from '../../claude/process/instance.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import { isOnboarded } from '../../claude/process/preflight.ts';
import { becomeReady, explainExit } from '../../claude/process/readiness.ts';
import { IDLE_SOON_MS, STEERING_MS } from '../../claude/timing.ts';
import { failureOf, messageOf, TandemError } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { Serial } from '../../lib/waiting.ts';
import { promptText } from '../../model/prompt.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Status } from '../state/status.ts';
import type { Request, Turn } from '../turn/turn.ts';
import { END_TURN } from '../turn/turn-state.ts';
import type { Turns } from '../turn/turns.ts';
import type { ClaudeRunner } from './claude-runner.ts';
import { McpServers } from './mcp-servers.ts';
import type { ModeAndModel } from './mode-and-model.ts';
import { answerHere } from './own-commands.ts';
import type { Receipts } from './receipts.ts';

interface Uses {
  spec: SessionSpec;
  /** For attachments, which last as long as the session's host. */
  folder: string;
  status: Status;
  conversation: Conversation;
  turns: Turns;
  runner: ClaudeRunner;
  modeAndModel: ModeAndModel;
  receipts: Receipts;
}

/** Takes viewers' messages to Claude, one at a time. */
export class PromptSender {
  readonly #uses: Uses;
  readonly #deliveries = new Serial();
  readonly #mcpServers: McpServers;
  #underWay = 0;
  #steering = 0;
  #count = 0;

  constructor(uses: Uses) {
    this.#uses = uses;
    this.#mcpServers = new McpServers(Object.keys(uses.spec.mcpServers ?? {}), uses.conversation);
    uses.turns.due.on(({ request, turn }) => this.#orFail(turn, this.#deliver(request, turn)));
  }

  get isBusy(): boolean {
    return this.#underWay > 0;
  }

  get isSteering(): boolean {
    return this.#steering > 0;
  }

  /** Sends a message into the running turn. If there is none, or it ends first, the message begins one of its own. */
  steer(request: Request): void {
    const { turns, runner, conversation, receipts } = this.#uses;
    const turn = turns.current;
    const enqueue = (): void => turns.enqueue({ ...request, promptId: undefined });
    if (!turn) {
      enqueue();
      return;
    }
    this.#steering++;
    turn.unqueued++;
    this.#inOrder(async () => {
      const { claude } = runner;
      turn.mayHaveQueued = true;
      if (claude && !turn.signal.aborted && (await this.#send(claude, request, turn))) return;
      const wasReplaced = !turn.signal.aborted && !!claude && runner.wasStopped(claude);
      if (turn.signal.reason === 'ended' || wasReplaced) enqueue();
      else receipts.giveBack(request.messageId);
    })
      .catch((error: unknown) => {
        conversation.notice('error', `Your message was not sent. ${messageOf(error)}`);
        receipts.giveBack(request.messageId, messageOf(error));
      })
      .finally(() => this.#steering--);
  }

  /** Lets a steering message that is on its way get in before Claude's next request. */
  async awaitSteering(): Promise<void> {
    const { turns, conversation } = this.#uses;
    const turn = turns.current;
    if (!turn) return;
    await conversation.markers.until(() => turn.unqueued === 0, { timeoutMs: STEERING_MS });
    turn.unqueued = 0;
  }

  /** Gets words to a Claude that sits in its question picker, with no key sent to that: by resuming in a new Claude. */
  sendPastPicker(text: string): void {
    const { runner, turns } = this.#uses;
    // Not in its turn among the deliveries: a message before it may be waiting for that picker to go.
    const stopped = runner.stop();
    this.#sendInTurn(async (turn) => {
      await stopped;
      if (turn.signal.reason === 'cancelled' && turns.current === turn) return turns.tell({ type: 'quiet' });
      const claude = await this.#ready(turn.signal);
      if (claude) await this.#send(claude, { prompt: [{ type: 'text', text }] }, turn);
    });
  }

  /** Words that begin with a name which Claude has no command for are a message, and a space makes them one. */
  resendAsText(): boolean {
    const { turns, conversation } = this.#uses;
    const turn = turns.current;
    const request = turn?.wordsAfterName;
    if (!request || !turn.isCommand) return false;
    turn.isCommand = false;
    conversation.expectEcho();
    this.#sendInTurn(async ({ signal }) => {
      const claude = await this.#ready(signal);
      const message = this.#compose(request);
      await claude?.input.send({ ...message, text: ` ${message.text}` }, signal, () =>
        turns.tell({ type: 'submitted' }),
      );
    });
    return true;
  }

  async #deliver(request: Request, turn: Turn): Promise<void> {
    const { spec, runner, turns } = this.#uses;
    const command = parseCommand(promptText(request.prompt));
    turn.isUnsent = true;
    turn.isCommand = command !== undefined;
    turn.wordsAfterName = command?.argument && !request.isHidden ? request : undefined;
    if (command && answerHere(this.#uses, command, request)) return turns.tell({ type: 'abort', outcome: END_TURN });
    if (!runner.claude?.hasStarted() && !isOnboarded(claudeEnvironment(spec))) {
      throw new TandemError(
        'unavailable',
        'Claude Code has not been set up yet. Run "claude" in a terminal once, and finish its first-run screens.',
      );
    }
    await this.#inOrder(async () => {
      for (let claude = await this.#ready(turn.signal); claude; claude = await this.#ready(turn.signal)) {
        if (await this.#send(claude, request, turn)) return;
        await this.#failIfGone(claude, turn.signal);
      }
    });
  }

  #sendInTurn(delivery: (turn: Turn) => Promise<void>): void {
    const { turns } = this.#uses;
    if (!turns.current) turns.tell({ type: 'progress' });
    const turn = turns.current;
    if (!turn) return;
    const sending = this.#inOrder(() => delivery(turn));
    this.#orFail(turn, sending);
  }

  /** A delivery that fails ends its own turn, and no later one. */
  #orFail(turn: Turn, delivery: Promise<void>): void {
    const { turns } = this.#uses;
    delivery.catch((error: unknown) => {
      log.info(`a prompt was not delivered: ${failureOf(error).code}`);
      if (turns.current === turn) turns.tell({ type: 'abort', outcome: { error: failureOf(error) } });
    });
  }

  /** A Claude that has its input box up, its MCP servers and the user's choices, unless `signal` aborts first. */
  async #ready(signal: AbortSignal): Promise<Claude | undefined> {
    const { runner, modeAndModel, turns } = this.#uses;
    const canApply = (): boolean => modeAndModel.isPending && turns.phase === 'delivering';
    while (!signal.aborted) {
      await modeAndModel.applyWhileIdle();
      const claude = await runner.ensure();
      const isUp = (await becomeReady(claude, signal)) && (await this.#mcpServers.awaitOnce(claude, signal));
      if (!isUp) await this.#failIfGone(claude, signal);
      // A turn that Claude began by itself goes on. The mode then changes under its next hook.
      else if (!canApply() || !(await becomesIdle(claude, signal))) return claude;
    }
    return undefined;
  }

  #compose({ prompt }: Request): Message {
    return composeMessage(prompt, this.#uses.folder, `${++this.#count}.`);
  }

  #send(claude: Claude, request: Request, turn: Turn): Promise<boolean> {
    const { conversation, status, turns } = this.#uses;
    const { prompt } = request;
    const message = this.#compose(request);
    return claude.input.send(message, turn.signal, () => {
      turn.isUnsent = false;
      turn.contexts.push(message.context);
      status.awaitMessage(false);
      if (!request.isHidden) {
        conversation.sent(request, true);
        status.suggestTitle(promptText(prompt));
      }
      if (rewinds(parseCommand(message.text)?.name ?? '') && conversation.transcripts.isRemembered)
        turns.followUp({ prompt: [{ type: 'text', text: REWIND_ANCHOR }], isHidden: true });
      turns.tell({ type: 'submitted' });
    });
  }

  async #failIfGone(claude: Claude, signal: AbortSignal): Promise<void> {
    if (!signal.aborted && !this.#uses.runner.wasStopped(claude))
      throw await explainExit(claude, await claude.terminal.exited);
  }

  async #inOrder(delivery: () => Promise<void>): Promise<void> {
    this.#underWay++;
    try {
      await this.#deliveries.run(delivery);
    } finally {
      this.#underWay--;
    }
  }
}

function becomesIdle({ terminal }: Claude, signal: AbortSignal): Promise<boolean | undefined> {
  return terminal.until(({ activity }) => activity === 'idle', { signal, timeoutMs: IDLE_SOON_MS });
}
