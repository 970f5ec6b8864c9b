import { type ClaudeArguments, splitClaudeArgs } from '../claude/arguments.ts';
import { parseCommand } from '../claude/commands.ts';
import type { Claude } from '../claude/instance.ts';
import { checkPrompt } from '../claude/prompt-text.ts';
import { explainExit } from '../claude/readiness.ts';
import type { StatusLine } from '../claude/status-line.ts';
import type { Exit } from '../claude/terminal.ts';
import { failureOf, messageOf } from '../lib/errors.ts';
import type { TurnOutcome } from '../model/events.ts';
import { promptText } from '../model/prompt.ts';
import type { SessionSpec } from '../model/session.ts';
import { handleAbstentions } from './abstention.ts';
import { Approvals } from './approvals.ts';
import { Audience } from './audience.ts';
import { Cards } from './cards.ts';
import { Conversation } from './conversation.ts';
import { Courier } from './courier.ts';
import { Dialogs } from './dialogs.ts';
import { Feed } from './feed.ts';
import type { StoredConversation } from './history.ts';
import { HookRouter } from './hook-router.ts';
import { Interrupter } from './interrupter.ts';
import { Lookout } from './lookout.ts';
import { routeMarker } from './marker-router.ts';
import { wasCutShort } from './outcomes.ts';
import type { SessionParts } from './parts.ts';
import { startingChoices } from './starting-choices.ts';
import { Status } from './status.ts';
import { Supervisor } from './supervisor.ts';
import { Switcher } from './switcher.ts';
import { CANCELLED, END_TURN } from './turn-state.ts';
import { type Request, Turns } from './turns.ts';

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
