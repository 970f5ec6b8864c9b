import { parseCommand } from '../../claude/install/slash-commands.ts';
import { composeMessage, type Message } from '../../claude/keyboard/prompt-text.ts';
import type { Claude } from '../../claude/process/instance.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import { isOnboarded } from '../../claude/process/preflight.ts';
import { becomeReady, explainExit } from '../../claude/process/readiness.ts';
import { messageOf, TandemError } from '../../lib/errors.ts';
import { Serial } from '../../lib/waiting.ts';
import { promptText } from '../../model/prompt.ts';
import type { SessionParts } from '../parts.ts';
import type { Request } from '../turn/turns.ts';
import { McpServers } from './mcp-servers.ts';
import { answerHere } from './own-commands.ts';

/** After a turn's last record Claude shows as busy for a moment longer. */
const IDLE_SOON_MS = 3000;
/** A message takes a tenth of this to get in, unless a dialog is in its way. */
const STEERING_MS = 2000;

/** Takes viewers' messages to Claude, one at a time. */
export class Courier {
  readonly #parts: SessionParts;
  readonly #deliveries = new Serial();
  readonly #mcpServers: McpServers;
  #underWay = 0;
  #count = 0;
  /** For the UserPromptSubmit of each message that is on its way, oldest first. */
  #contexts: string[][] = [];
  #isUnsent = false;
  /** This turn's prompt, if it is a slash and a name with more after them. */
  #wordsAfterName: Request | undefined;
  #steering = 0;
  /** Steering messages that are not in Claude's own queue yet. */
  #unqueued = 0;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#mcpServers = new McpServers(parts);
    parts.turns.ending.on(() => {
      this.#contexts = [];
      this.#isUnsent = false;
      this.#unqueued = 0;
    });
    parts.conversation.markers.on(({ type }) => {
      if (type === 'queued' && this.#unqueued > 0) this.#unqueued--;
    });
  }

  get isBusy(): boolean {
    return this.#underWay > 0;
  }

  /** Whether this turn's prompt has yet to reach Claude, which then has nothing to stop. */
  get isUnsent(): boolean {
    return this.#isUnsent;
  }

  get isSteering(): boolean {
    return this.#steering > 0;
  }

  /** What to tell Claude beside the prompt that it has just announced, or `undefined` if that is not one of ours. */
  takeContext(): string[] | undefined {
    return this.#contexts.shift();
  }

  /** Begins a turn. Throws what ends it. */
  async deliver(request: Request, signal: AbortSignal): Promise<void> {
    const { dialogs, spec, supervisor } = this.#parts;
    const command = parseCommand(promptText(request.prompt));
    this.#isUnsent = true;
    dialogs.isCommand = command !== undefined;
    this.#wordsAfterName = command?.argument ? request : undefined;
    if (command && answerHere(this.#parts, command, request)) return;
    if (!supervisor.claude?.hasStarted() && !isOnboarded(claudeEnvironment(spec))) {
      throw new TandemError(
        'unavailable',
        'Claude Code has not been set up yet. Run "claude" in a terminal once, and finish its first-run screens.',
      );
    }
    await this.#inOrder(async () => {
      for (let claude = await this.#ready(signal); claude; claude = await this.#ready(signal)) {
        if (await this.#send(claude, request, signal)) return;
        await this.#failIfGone(claude, signal);
      }
    });
  }

  /** Sends a message into the running turn. If that ends first, the message begins one of its own. */
  steer(request: Request): void {
    const { turns, supervisor, interrupter, conversation } = this.#parts;
    const { signal } = turns;
    this.#steering++;
    this.#unqueued++;
    this.#inOrder(async () => {
      const claude = supervisor.claude;
      interrupter.noteQueued();
      if (claude && !signal.aborted && (await this.#send(claude, request, signal))) return;
      if (signal.reason === 'ended') turns.enqueue({ prompt: request.prompt, viewerId: request.viewerId });
    })
      .catch((error: unknown) => conversation.notice('error', `Your message was not sent. ${messageOf(error)}`))
      .finally(() => this.#steering--);
  }

  /** Lets a steering message that is on its way get in before Claude's next request. */
  async awaitSteering(): Promise<void> {
    await this.#parts.conversation.markers.until(() => this.#unqueued === 0, { timeoutMs: STEERING_MS });
    this.#unqueued = 0;
  }

  /** Gets words to a Claude that sits in its question picker, with no key sent to that: by resuming in a new Claude. */
  sendPastPicker(text: string): void {
    this.#sendInTurn(async (signal) => {
      await this.#parts.supervisor.stop();
      const claude = await this.#ready(signal);
      if (claude) await this.#send(claude, { prompt: [{ type: 'text', text }] }, signal);
    });
  }

  /** Words that begin with a name which Claude has no command for are a message, and a space makes them one. */
  resendAsText(): boolean {
    const { dialogs, conversation } = this.#parts;
    const request = this.#wordsAfterName;
    this.#wordsAfterName = undefined;
    if (!request || !dialogs.isCommand) return false;
    dialogs.isCommand = false;
    conversation.expectEcho();
    this.#sendInTurn(async (signal) => {
      const claude = await this.#ready(signal);
      const message = this.#compose(request);
      await claude?.input.send({ ...message, text: ` ${message.text}` }, signal, () =>
        this.#parts.turns.tell({ type: 'submitted' }),
      );
    });
    return true;
  }

  #sendInTurn(delivery: (signal: AbortSignal) => Promise<void>): void {
    const { turns } = this.#parts;
    const { signal } = turns;
    this.#inOrder(() => delivery(signal)).catch((error: unknown) =>
      turns.tell({ type: 'abort', outcome: { error: { code: 'claude-failed', message: messageOf(error) } } }),
    );
  }

  /** A Claude that has its input box up, its MCP servers and the user's choices, unless `signal` aborts first. */
  async #ready(signal: AbortSignal): Promise<Claude | undefined> {
    const { supervisor, switcher } = this.#parts;
    while (!signal.aborted) {
      await switcher.applyWhileIdle();
      const claude = await supervisor.ensure();
      const isUp = (await becomeReady(claude, signal)) && (await this.#mcpServers.awaitOnce(claude, signal));
      if (!isUp) await this.#failIfGone(claude, signal);
      // A turn that Claude began by itself goes on. The mode then changes under its next hook.
      else if (!switcher.isPending || !(await becomesIdle(claude, signal))) return claude;
    }
    return undefined;
  }

  #compose({ prompt }: Request): Message {
    return composeMessage(prompt, this.#parts.folder, `${++this.#count}.`);
  }

  #send(claude: Claude, request: Request, signal: AbortSignal): Promise<boolean> {
    const { conversation, status, turns } = this.#parts;
    const { prompt, viewerId } = request;
    const message = this.#compose(request);
    return claude.input.send(message, signal, () => {
      this.#isUnsent = false;
      status.awaitMessage(false);
      this.#contexts.push(message.context);
      conversation.sent(prompt, viewerId, true);
      status.suggestTitle(promptText(prompt));
      turns.tell({ type: 'submitted' });
    });
  }

  async #failIfGone(claude: Claude, signal: AbortSignal): Promise<void> {
    if (!signal.aborted && !this.#parts.supervisor.wasStopped(claude))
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
