import { checkPrompt } from '../claude/keyboard/prompt-text.ts';
import { splitClaudeArgs } from '../claude/process/arguments.ts';
import type { Owner } from '../claude/run/claude.ts';
import type { ClaudeEvent } from '../claude/stream/events.ts';
import { claudeIdOf } from '../claude/transcript/file/locations.ts';
import type { Failure } from '../lib/errors.ts';
import { Emitter } from '../lib/waiting.ts';
import { CANCELLED, type RewindOutcome, type TurnOutcome, wasCutShort } from '../model/outcomes.ts';
import { MODE_LABELS, type SessionSpec } from '../model/session.ts';
import type { StoredConversation } from '../store/history.ts';
import type { RecordKeeper } from '../store/session-record.ts';
import { Answering } from './asking/answering.ts';
import { ClaudeRunner } from './control/claude-runner.ts';
import { ModeAndModel } from './control/mode-and-model.ts';
import { Naming } from './control/naming.ts';
import { commandIn, PromptSender } from './control/prompt-sender.ts';
import { SessionSetup } from './control/session-setup.ts';
import { startingChoices } from './control/starting-choices.ts';
import { EventRouter } from './event-router.ts';
import { EventLog } from './state/event-log.ts';
import { OpenCards } from './state/open-cards.ts';
import { Spending } from './state/spending.ts';
import { folderStatus, initialFolderStatus, Status } from './state/status.ts';
import { Transcripts } from './state/transcripts.ts';
import { Viewers } from './state/viewers.ts';
import { Messages, type Request } from './turn/messages.ts';
import { Turns } from './turn/turns.ts';

/** What a session has from the process that hosts it. */
export interface HostContext {
  /** For files that last as long as that process. */
  folder: string;
  record: RecordKeeper;
  /** Another session that has this conversation. Ended ones count only where `isPicked`. */
  ownerOf(claudeId: string, isPicked: boolean): string | undefined;
}

/** One live session: it makes the parts, ties their events together, and takes what viewers ask of it. */
export class Session {
  readonly spec: SessionSpec;
  readonly eventLog = new EventLog();
  readonly viewers = new Viewers();
  readonly cards = new OpenCards(this.eventLog);
  readonly messages = new Messages(this.eventLog);
  readonly turns: Turns = new Turns(this.eventLog, this.messages, () => this.status.current.spent);
  readonly status: Status;
  readonly runner: ClaudeRunner;
  readonly modeAndModel: ModeAndModel;
  readonly naming: Naming;
  readonly answering: Answering;
  readonly router: EventRouter;
  /** What the session had when it last ran and has no longer, in words. */
  readonly losses: string[];
  /** Claude has opened the conversation of the session with this id, and has been ended. */
  readonly handedOver = new Emitter<string>();
  readonly #sender: PromptSender;
  readonly #transcripts: Transcripts;
  readonly #ownerOf: (transcriptPath: string) => string | undefined;
  #isHandingOver = false;

  /** Each part is made after all that it uses. */
  constructor(asked: SessionSpec, stored: StoredConversation | undefined, host: HostContext) {
    const { eventLog, viewers, cards, messages, turns } = this;
    const { folder, record } = host;
    const setup = new SessionSetup(asked, record, stored);
    const { spec } = setup;
    const given = splitClaudeArgs(spec.claudeArgs, spec.cwd);
    const choices = startingChoices(spec, given, stored, record.current.choices);
    const labels = { name: stored ? stored.name : given.name, title: stored?.title ?? '' };
    const status = new Status(
      { id: spec.id, ...initialFolderStatus(spec, stored), ...labels, ...choices.shown },
      eventLog,
    );
    const transcripts = new Transcripts(record, stored?.transcripts ?? [], eventLog);
    const spending = new Spending(status, record, stored?.spent);
    const naming = new Naming({ status, transcripts });
    const runner = new ClaudeRunner({
      spec,
      specForStart: (conversation) => {
        transcripts.assertWhole(conversation);
        spending.noteStart(conversation?.spent);
        return setup.specForStart(conversation);
      },
      given,
      folder,
      owner: this.#asOwner(),
      choicesForStart: () => this.modeAndModel.takeForStart(),
      nameForStart: () => status.current.name,
    });
    const modeAndModel = new ModeAndModel(
      { spec, given, record, eventLog, status, transcripts, turns, runner },
      choices,
    );
    const sender = new PromptSender({ spec, folder, eventLog, status, messages, turns, runner, modeAndModel });

    this.spec = spec;
    this.status = status;
    this.runner = runner;
    this.modeAndModel = modeAndModel;
    this.naming = naming;
    this.#sender = sender;
    this.#transcripts = transcripts;
    this.#ownerOf = (path) => host.ownerOf(claudeIdOf(path), given.showsPicker && !transcripts.isRemembered);
    this.answering = new Answering({ spec, eventLog, viewers, cards, status, messages, turns, runner, sender });
    this.router = new EventRouter({
      setup,
      eventLog,
      status,
      cards,
      transcripts,
      messages,
      turns,
      runner,
      modeAndModel,
      naming,
      answering: this.answering,
      spending,
      sender,
    });

    const showActivity = (): void => status.setActivity(turns.current !== undefined, cards.all.length > 0);
    cards.changed.on(showActivity);
    turns.changed.on(showActivity);
    turns.ending.on((outcome) => this.#endTurn(outcome));
    turns.ending.on(() => spending.store());
    runner.started.on(({ ended }) => {
      this.#isHandingOver = false;
      void ended.then(() => naming.noteExit()).finally(() => spending.store());
    });
    const lostMode =
      choices.lostMode && `The mode ${MODE_LABELS[choices.lostMode].name} is not resumed, so it is Manual.`;
    const losses = [setup.loss, lostMode].flatMap((text) => text ?? []);
    this.losses = losses;
    for (const text of losses) eventLog.notice('warning', text);
    messages.changed.on(({ state }) => state === 'typed' && transcripts.remember());
    eventLog.added.on((event) => {
      if (event.type === 'notice' && event.awaitsMessage) status.awaitMessage(true);
      if (event.type !== 'user') return;
      transcripts.remember();
      status.awaitMessage(false);
      status.suggestTitle(event.text);
    });
  }

  /** Queues a message for a turn of its own, unless it is the answer to a card. */
  prompt(request: Request): void {
    if (this.#admit(request) && (this.#waitsItsTurn(request) || !this.answering.settleCardsWith(request)))
      this.turns.enqueue(request);
  }

  /** Queues a message whose sender may not have seen the cards. */
  send(request: Request): void {
    if (this.#admit(request)) this.turns.enqueue(request);
  }

  /** Queues messages ahead of all that wait. */
  sendFirst(requests: Request[]): void {
    this.turns.enqueueFirst(requests.filter((request) => this.#admit(request)));
  }

  steer(request: Request): 'injected' | 'startedNewTurn' {
    const waits = this.#waitsItsTurn(request);
    if (!this.#admit(request) || (!waits && this.answering.settleCardsWith(request))) return 'injected';
    const turn = this.turns.current;
    const isInTurn = !waits && !!turn && !turn.life.signal.aborted && !commandIn(turn.opening);
    if (isInTurn) this.#sender.steer(request);
    else this.turns.enqueue(request);
    return isInTurn ? 'injected' : 'startedNewTurn';
  }

  rewind(recordId: string, viewerId: string): Promise<RewindOutcome> {
    return this.#sender.rewind(recordId, viewerId);
  }

  /** Stops all that Claude does, waits for or has put off, whether or not a turn is under way. */
  cancel(): void {
    this.status.awaitMessage(false);
    this.turns.dropQueue();
    this.runner.claude?.cancel();
    this.turns.stop(CANCELLED);
  }

  /** Ends the turn and Claude. Wait for the runner to know that it has gone. */
  close(error: Failure): void {
    this.turns.dropQueue();
    void this.runner.close();
    this.turns.stop({ error });
    this.turns.noteWorkEnded(CANCELLED);
  }

  #admit(request: Request): boolean {
    checkPrompt(request.prompt);
    return this.messages.add(request);
  }

  /** A command is no word to the model, so it neither joins a turn nor answers a call. It does close a dialog. */
  #waitsItsTurn(request: Request): boolean {
    const turn = this.turns.current;
    return !!commandIn(request) && !!turn && !commandIn(turn.opening);
  }

  #endTurn(outcome: TurnOutcome): void {
    const { spec, status, turns, runner } = this;
    // What was queued behind a turn that Claude died in may depend on it.
    if ('error' in outcome && !runner.claude) turns.dropQueue();
    if ('error' in outcome) this.#transcripts.acceptLoss();
    if (wasCutShort(outcome)) status.awaitMessage(false);
    this.naming.noteTurnEnd();
    this.modeAndModel.applySoon();
    // The turn may have changed the branch.
    status.update(folderStatus(spec, status.current.cwd));
  }

  /** Claude's own picker offers conversations that other sessions have, and two Claudes must not write one. */
  #take(event: ClaudeEvent): void {
    const owner = event.type === 'transcript' && event.bytes > 0 && this.#ownerOf(event.path);
    if (owner) {
      const message = `That conversation belongs to the session ${owner}. Go on with it there.`;
      this.#isHandingOver = true;
      this.handedOver.emit(owner);
      void this.runner.stop();
      if (this.turns.current) this.turns.stop({ error: { code: 'unavailable', message } });
      else this.eventLog.notice('info', message);
    } else if (!this.#isHandingOver || ['work-ended', 'wait-ended', 'status'].includes(event.type))
      this.router.take(event);
  }

  #asOwner(): Owner {
    return {
      take: (event) => this.#take(event),
      costUsd: () => this.status.current.spent?.costUsd,
      workingFolder: () => this.status.current.cwd,
      isAllTerminals: () => this.viewers.isAllTerminals,
      isPromptWaiting: () => (this.turns.current?.deliveries ?? 0) > 0,
      hasTypedMessage: () => this.messages.hasTyped,
      closedModes: () => this.modeAndModel.closedModes,
      modeForApproval: () => this.modeAndModel.modeForApproval,
      applyMode: (isBetweenRequests) => this.modeAndModel.applyUnderHook(isBetweenRequests),
      stricterMode: () => this.modeAndModel.stricterMode,
      routeCall: (attempt) => this.answering.route(attempt),
      takeNewName: () => this.naming.takeNewName(),
    };
  }
}
