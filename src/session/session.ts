import { folderNamedBy } from '../claude/hooks/labels.ts';
import type { StatusLine } from '../claude/hooks/status-line.ts';
import { parseCommand } from '../claude/install/slash-commands.ts';
import { checkPrompt } from '../claude/keyboard/prompt-text.ts';
import { splitClaudeArgs } from '../claude/process/arguments.ts';
import type { Claude } from '../claude/process/instance.ts';
import { explainExit } from '../claude/process/readiness.ts';
import type { Exit } from '../claude/screen/terminal.ts';
import { failureOf, messageOf } from '../lib/errors.ts';
import type { Reply } from '../model/cards.ts';
import type { TurnOutcome } from '../model/events.ts';
import { promptText } from '../model/prompt.ts';
import type { SessionSpec } from '../model/session.ts';
import type { StoredConversation } from '../store/history.ts';
import { Asking } from './asking/asking.ts';
import { Background } from './control/background.ts';
import { Canceller } from './control/cancel.ts';
import { ClaudeRunner } from './control/claude-runner.ts';
import { ModeAndModel } from './control/mode-and-model.ts';
import { Naming } from './control/naming.ts';
import { PromptSender } from './control/prompt-sender.ts';
import { Receipts } from './control/receipts.ts';
import { startingChoices } from './control/starting-choices.ts';
import { Conversation } from './conversation/conversation.ts';
import { LiveOutput } from './conversation/live-output.ts';
import { HookRouter } from './inputs/hooks.ts';
import { ScreenWatcher } from './inputs/on-screen.ts';
import { routeMarkers } from './inputs/transcript-markers.ts';
import { EventLog } from './state/event-log.ts';
import { OpenCards } from './state/open-cards.ts';
import { Status } from './state/status.ts';
import { Viewers } from './state/viewers.ts';
import { firstWhereabouts, whereabouts } from './state/whereabouts.ts';
import { wasCutShort } from './turn/outcomes.ts';
import type { Request } from './turn/turn.ts';
import { CANCELLED, END_TURN } from './turn/turn-state.ts';
import { Turns } from './turn/turns.ts';

const SENT_TO_PARENT = 'I have sent a message to the main conversation instead.';

/** One live session: it makes the parts, ties their events together, and takes what viewers ask of it. */
export class Session {
  readonly spec: SessionSpec;
  readonly eventLog = new EventLog();
  readonly viewers = new Viewers();
  readonly cards = new OpenCards(this.eventLog);
  readonly status: Status;
  readonly conversation: Conversation;
  readonly background: Background;
  readonly runner: ClaudeRunner;
  readonly modeAndModel: ModeAndModel;
  readonly naming: Naming;
  readonly receipts: Receipts;
  readonly turns = new Turns(this.eventLog);
  readonly #sender: PromptSender;
  readonly #canceller: Canceller;
  readonly #asking: Asking;

  /** `folder` is for files that last as long as the session's host. Each part is made after all that it uses. */
  constructor(spec: SessionSpec, folder: string, stored: StoredConversation | undefined) {
    const { eventLog, viewers, cards, turns } = this;
    const given = splitClaudeArgs(spec.claudeArgs, spec.cwd);
    const choices = startingChoices(spec, given, stored);
    const labels = { name: stored ? stored.name : given.name, title: stored?.title ?? '' };
    const status = new Status(
      { id: spec.id, ...firstWhereabouts(spec, stored), ...labels, ...choices.shown },
      eventLog,
    );
    const workingFolder = (): string => status.current.cwd;
    const conversation = new Conversation({ ...spec, workingFolder }, stored?.transcripts ?? [], eventLog);
    const liveOutput = new LiveOutput(conversation.calls, eventLog);
    const naming = new Naming({ status, conversation });
    const background = new Background({ status, cards });
    const runner: ClaudeRunner = new ClaudeRunner({
      spec,
      given,
      folder,
      choicesForStart: () => modeAndModel.takeForStart(),
      nameForStart: () => status.current.name,
      onHook: (hook, hungUp) => {
        this.#noteFolder(folderNamedBy(hook));
        return naming.passOn(hook, hooks.handle(hook, hungUp));
      },
      onStatusLine: (line) => this.#takeStatusLine(line),
    });
    const modeAndModel = new ModeAndModel({ spec, given, status, conversation, turns, runner }, choices);
    const receipts = new Receipts({ spec, eventLog, conversation, turns, runner });
    const sender = new PromptSender({ spec, folder, status, conversation, turns, runner, modeAndModel, receipts });
    const canceller = new Canceller({ conversation, turns, runner });
    const asking = new Asking({ spec, viewers, cards, status, conversation, turns, runner, modeAndModel, sender });
    const watched = { status, conversation, turns, runner, modeAndModel, sender, canceller, asking };
    const hooks = new HookRouter({ ...watched, spec, liveOutput, background, receipts });
    new ScreenWatcher(watched);
    routeMarkers({ status, background, conversation, turns, sender });

    this.spec = spec;
    this.status = status;
    this.conversation = conversation;
    this.background = background;
    this.runner = runner;
    this.modeAndModel = modeAndModel;
    this.naming = naming;
    this.receipts = receipts;
    this.#sender = sender;
    this.#canceller = canceller;
    this.#asking = asking;
    cards.changed.on(() => this.#showActivity());
    turns.changed.on(() => this.#phaseChanged());
    turns.beginning.on(() => conversation.beginTurn());
    turns.ending.on((outcome) => this.#endTurn(outcome));
    runner.started.on(({ ended }) => void ended.then(() => naming.noteExit()));
    runner.started.on((claude) => background.watch(claude));
    runner.lost.on(({ claude, exit }) => void this.#lost(claude, exit));
  }

  prompt(request: Request): void {
    checkPrompt(request.prompt);
    if (this.#waitsItsTurn(request) || !this.#settleCardsWith(request)) this.turns.enqueue(request);
  }

  steer(request: Request): 'injected' | 'startedNewTurn' {
    checkPrompt(request.prompt);
    this.receipts.expect(request);
    const waits = this.#waitsItsTurn(request);
    if (!waits && this.#settleCardsWith(request)) return 'injected';
    const turn = this.turns.current;
    const isInTurn = !waits && !!turn && !turn.signal.aborted && !turn.isCommand;
    if (isInTurn) this.#sender.steer(request);
    else this.turns.enqueue(request);
    return isInTurn ? 'injected' : 'startedNewTurn';
  }

  /** Resolves with the outcome once Claude has the reply. */
  reply(cardId: string, reply: Reply, viewerId?: string): Promise<string> {
    return this.#asking.reply(cardId, reply, viewerId);
  }

  /** Stops all that Claude does, waits for or has put off, whether or not a turn is under way. */
  cancel(): void {
    const { turns } = this;
    if (!turns.current && this.#asking.isWaiting && this.runner.claude?.hasStarted()) turns.tell({ type: 'progress' });
    this.#canceller.keepStopped();
    this.status.awaitMessage(false);
    this.#dropQueue();
    turns.tell({ type: 'cancel', outcome: CANCELLED });
  }

  /** Ends the turn and Claude. Wait for the runner to know that it has gone. */
  close(): void {
    this.#dropQueue();
    const error = { code: 'host-lost', message: 'The session was stopped. Send a message to go on with it.' } as const;
    void this.runner.close();
    this.turns.tell({ type: 'abort', outcome: { error } });
  }

  #dropQueue(): void {
    for (const request of this.turns.dropQueue()) this.receipts.endWithTurn(request);
  }

  /** A command is no word to the model, so it neither joins a turn nor answers a call. It does close a dialog. */
  #waitsItsTurn({ prompt }: Request): boolean {
    const turn = this.turns.current;
    return parseCommand(promptText(prompt)) !== undefined && !!turn && !turn.isCommand;
  }

  /** A message settles the open cards as refusals. True if it has become part of the turn. */
  #settleCardsWith(request: Request): boolean {
    const { prompt, viewerId } = request;
    // A startup dialog still stands between this message and Claude.
    const open = this.turns.phase !== 'delivering' && this.runner.claude?.hasStarted() ? this.cards.all : [];
    const joins = !!this.turns.current && open.some(({ kind }) => kind !== 'dialog');
    const isWords = prompt.every(({ type }) => type === 'text');
    // Only the refusal of one of its own calls reaches the main conversation.
    const carrier = joins && isWords ? open.find((card) => 'call' in card && !card.askedBy) : undefined;
    if (joins) this.turns.join(request);
    if (carrier) this.conversation.sent(request, false);
    else if (joins) this.#sender.steer(request);
    for (const card of open) {
      const pointer = card.askedBy ? SENT_TO_PARENT : 'See the message that I sent instead.';
      const message = card === carrier ? promptText(prompt) : 'call' in card ? pointer : undefined;
      this.reply(card.id, { type: 'refuse', message }, viewerId).catch((error: unknown) => {
        if (card === carrier) this.#sender.steer(request);
        else this.conversation.notice('warning', messageOf(error));
      });
    }
    return joins;
  }

  #phaseChanged(): void {
    if (this.turns.phase === 'cancelling') {
      const hasNothingToStop = this.turns.current?.isUnsent && !this.#asking.isWaiting;
      this.#asking.cancel();
      if (!this.runner.claude?.hasStarted() || hasNothingToStop) this.turns.tell({ type: 'quiet' });
    }
    this.#showActivity();
  }

  #showActivity(): void {
    this.status.setActivity(this.turns.phase !== 'idle', this.cards.all.length > 0);
  }

  #endTurn(outcome: TurnOutcome): void {
    this.conversation.endTurn(wasCutShort(outcome));
    this.receipts.endTurn(outcome);
    if (wasCutShort(outcome)) this.status.awaitMessage(false);
    this.modeAndModel.applySoon();
    // The turn may have changed the branch.
    this.#noteFolder(this.status.current.cwd);
  }

  #takeStatusLine(line: StatusLine): void {
    this.modeAndModel.noteStatusLine(line);
    this.naming.noteTitle(line.title);
    this.#noteFolder(line.folder);
    this.status.update({ ...(line.usage && { usage: line.usage }), ...(line.title && { title: line.title }) });
  }

  #noteFolder(folder: string | undefined): void {
    if (folder) this.status.update(whereabouts(this.spec, folder));
  }

  async #lost(claude: Claude, exit: Exit): Promise<void> {
    const turn = this.turns.current;
    // A prompt that is on its way reports the exit itself.
    if (!turn || turn.state.phase === 'delivering') return;
    const outcome =
      exit.code === 0 && turn.isCommand ? END_TURN : { error: failureOf(await explainExit(claude, exit)) };
    if (this.turns.current === turn) this.turns.tell({ type: 'abort', outcome });
  }
}
