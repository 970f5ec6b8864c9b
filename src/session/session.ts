import type { StatusLine } from '../claude/hooks/status-line.ts';
import { parseCommand } from '../claude/install/slash-commands.ts';
import { checkPrompt } from '../claude/keyboard/prompt-text.ts';
import { type ClaudeArguments, splitClaudeArgs } from '../claude/process/arguments.ts';
import type { Claude } from '../claude/process/instance.ts';
import { explainExit } from '../claude/process/readiness.ts';
import type { Exit } from '../claude/screen/terminal.ts';
import { failureOf, messageOf } from '../lib/errors.ts';
import type { TurnOutcome } from '../model/events.ts';
import { promptText } from '../model/prompt.ts';
import type { SessionSpec } from '../model/session.ts';
import type { StoredConversation } from '../store/history.ts';
import { handleAbstentions } from './asking/abstention.ts';
import { Approvals } from './asking/approvals.ts';
import { Cards } from './asking/cards.ts';
import { Dialogs } from './asking/dialogs.ts';
import { Interrupter } from './control/cancel.ts';
import { Supervisor } from './control/claude-runner.ts';
import { Switcher } from './control/mode-and-model.ts';
import { Courier } from './control/prompt-sender.ts';
import { startingChoices } from './control/starting-choices.ts';
import { Conversation } from './conversation/conversation.ts';
import { HookRouter } from './inputs/hooks.ts';
import { Lookout } from './inputs/on-screen.ts';
import { routeMarker } from './inputs/transcript-markers.ts';
import type { SessionParts } from './parts.ts';
import { Feed } from './state/event-log.ts';
import { Status } from './state/status.ts';
import { Audience } from './state/viewers.ts';
import { wasCutShort } from './turn/outcomes.ts';
import { CANCELLED, END_TURN } from './turn/turn-state.ts';
import { type Request, Turns } from './turn/turns.ts';

const SENT_TO_PARENT = 'I have sent a message to the main conversation instead.';

/** One live session: it makes the parts, ties their events together, and takes what viewers ask of it. */
export class Session implements SessionParts {
  readonly spec: SessionSpec;
  readonly given: ClaudeArguments;
  readonly folder: string;
  readonly feed = new Feed();
  readonly audience = new Audience();
  readonly cards = new Cards(this.feed);
  readonly status: Status;
  readonly conversation: Conversation;
  readonly turns = new Turns(this.feed, (request, signal) => this.courier.deliver(request, signal));
  readonly switcher: Switcher;
  readonly supervisor: Supervisor;
  readonly courier: Courier;
  readonly approvals: Approvals;
  readonly dialogs: Dialogs;
  readonly interrupter: Interrupter;

  constructor(spec: SessionSpec, folder: string, stored: StoredConversation | undefined) {
    const { id, cwd } = spec;
    this.spec = spec;
    this.folder = folder;
    this.given = splitClaudeArgs(spec.claudeArgs, cwd);
    const choices = startingChoices(spec, this.given, stored);
    this.status = new Status({ id, cwd, title: stored?.title ?? '', ...choices.shown }, this.feed);
    this.conversation = new Conversation(spec, stored?.transcripts ?? [], this.feed);
    this.switcher = new Switcher(this, choices);
    const hooks = new HookRouter(this);
    this.supervisor = new Supervisor({
      spec,
      given: this.given,
      folder,
      choicesForStart: () => this.switcher.takeForStart(),
      onHook: (hook, hungUp) => hooks.handle(hook, hungUp),
      onStatusLine: (line) => this.#takeStatusLine(line),
    });
    this.courier = new Courier(this);
    this.approvals = new Approvals(this);
    this.dialogs = new Dialogs(this);
    this.interrupter = new Interrupter(this);
    new Lookout(this);
    handleAbstentions(this);

    this.cards.changed.on(() => this.#showActivity());
    this.turns.changed.on(() => this.#phaseChanged());
    this.turns.beginning.on(() => this.conversation.beginTurn());
    this.turns.ending.on((outcome) => this.#endTurn(outcome));
    this.conversation.markers.on((marker) => routeMarker(this, marker));
    this.supervisor.lost.on(({ claude, exit }) => void this.#lost(claude, exit));
  }

  prompt(request: Request): void {
    checkPrompt(request.prompt);
    if (this.#waitsItsTurn(request) || !this.#settleCardsWith(request)) this.turns.enqueue(request);
  }

  steer(request: Request): 'injected' | 'startedNewTurn' {
    checkPrompt(request.prompt);
    const waits = this.#waitsItsTurn(request);
    if (!waits && this.#settleCardsWith(request)) return 'injected';
    const isInTurn = !waits && !['idle', 'cancelling'].includes(this.turns.phase) && !this.dialogs.isCommand;
    if (isInTurn) this.courier.steer(request);
    else this.turns.enqueue(request);
    return isInTurn ? 'injected' : 'startedNewTurn';
  }

  cancel(): void {
    this.turns.dropQueue();
    this.turns.tell({ type: 'cancel', outcome: CANCELLED });
  }

  /** Ends the turn and Claude. Wait for the supervisor to know that it has gone. */
  close(): void {
    this.turns.dropQueue();
    const error = { code: 'host-lost', message: 'The session was stopped. Send a message to go on with it.' } as const;
    void this.supervisor.close();
    this.turns.tell({ type: 'abort', outcome: { error } });
  }

  /** A command is no word to the model, so it neither joins a turn nor answers a call. It does close another's dialog. */
  #waitsItsTurn({ prompt }: Request): boolean {
    return parseCommand(promptText(prompt)) !== undefined && !this.dialogs.isCommand;
  }

  /** A message settles the open cards as refusals. True if it has become part of the turn. */
  #settleCardsWith(request: Request): boolean {
    const { prompt, viewerId } = request;
    // A startup dialog still stands between this message and Claude.
    const open = this.turns.phase === 'delivering' ? [] : this.cards.all;
    const isWords = prompt.every(({ type }) => type === 'text');
    // Only the refusal of one of its own calls reaches the main conversation.
    const carrier = isWords ? open.find((card) => 'call' in card && !card.askedBy) : undefined;
    const joins = open.some(({ kind }) => kind !== 'dialog');
    if (joins) this.turns.join(request);
    if (carrier) this.conversation.sent(prompt, viewerId, false);
    else if (joins) this.courier.steer(request);
    for (const card of open) {
      const pointer = card.askedBy ? SENT_TO_PARENT : 'See the message that I sent instead.';
      const message = card === carrier ? promptText(prompt) : 'call' in card ? pointer : undefined;
      this.cards.reply(card.id, { type: 'refuse', message }, viewerId).catch((error: unknown) => {
        if (card === carrier) this.courier.steer(request);
        else this.conversation.notice('warning', messageOf(error));
      });
    }
    return joins;
  }

  #phaseChanged(): void {
    if (this.turns.phase === 'cancelling') {
      this.approvals.cancel();
      this.dialogs.forget('The turn was cancelled.');
      if (!this.supervisor.claude?.hasStarted() || this.courier.isUnsent) this.turns.tell({ type: 'quiet' });
    }
    this.#showActivity();
  }

  #showActivity(): void {
    this.status.setActivity(this.turns.phase !== 'idle', this.cards.all.length > 0);
  }

  #endTurn(outcome: TurnOutcome): void {
    this.approvals.closeAll('The turn has ended.');
    this.dialogs.forget('The turn has ended.');
    this.dialogs.isCommand = false;
    this.cards.withdrawAll('The turn has ended.');
    this.conversation.endTurn(wasCutShort(outcome));
    if (wasCutShort(outcome)) this.status.awaitMessage(false);
    this.switcher.applySoon();
  }

  #takeStatusLine(line: StatusLine): void {
    this.switcher.noteStatusLine(line);
    this.status.update({ ...(line.usage && { usage: line.usage }), ...(line.title && { title: line.title }) });
  }

  async #lost(claude: Claude, exit: Exit): Promise<void> {
    // A prompt that is on its way reports the exit itself.
    if (this.turns.phase === 'delivering') return;
    const outcome =
      exit.code === 0 && this.dialogs.isCommand ? END_TURN : { error: failureOf(await explainExit(claude, exit)) };
    this.turns.tell({ type: 'abort', outcome });
  }
}
