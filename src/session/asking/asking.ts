import type { HappeningOf } from '../../claude/hooks/happenings.ts';
import type { HookReply } from '../../claude/hooks/replies.ts';
import type { Claude } from '../../claude/process/instance.ts';
import type { Observation } from '../../claude/screen/observation.ts';
import { timeoutIn } from '../../claude/tools/questions.ts';
import type { Reply } from '../../model/cards.ts';
import type { SessionSpec } from '../../model/session.ts';
import { storedAnswers } from '../../store/preferences.ts';
import type { ClaudeRunner } from '../control/claude-runner.ts';
import type { ModeAndModel } from '../control/mode-and-model.ts';
import type { PromptSender } from '../control/prompt-sender.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { OpenCards } from '../state/open-cards.ts';
import type { Status } from '../state/status.ts';
import type { Viewers } from '../state/viewers.ts';
import type { Turns } from '../turn/turns.ts';
import { handleAbstentions } from './abstention.ts';
import { HeldCalls } from './held-calls.ts';
import { HeldForms } from './held-forms.ts';
import { LostReplies } from './lost-replies.ts';
import { NotesForModel } from './notes-for-model.ts';
import { routeQuestion } from './question-route.ts';
import { Reconciler, type Wait } from './reconciler.ts';
import { ScreenWaits } from './screen-waits.ts';

interface Uses {
  spec: SessionSpec;
  viewers: Viewers;
  cards: OpenCards;
  status: Status;
  conversation: Conversation;
  turns: Turns;
  runner: ClaudeRunner;
  modeAndModel: ModeAndModel;
  sender: PromptSender;
}

/** All that Claude needs a person for. A question is routed, held, given its card, and answered, in that order here. */
export class Asking {
  readonly notes: NotesForModel;
  readonly #lostReplies: LostReplies;
  readonly #uses: Uses;
  readonly #calls: HeldCalls;
  readonly #forms: HeldForms;
  readonly #screen: ScreenWaits;
  readonly #reconciler: Reconciler;

  constructor(uses: Uses) {
    const { spec, viewers, cards, status, conversation, turns, runner, modeAndModel, sender } = uses;
    const notes = new NotesForModel(sender);
    const lostReplies = new LostReplies(conversation, sender);
    this.#uses = uses;
    this.notes = notes;
    this.#lostReplies = lostReplies;
    this.#calls = new HeldCalls({ status, conversation, turns, modeAndModel, sender, notes, lostReplies });
    this.#forms = new HeldForms({ viewers, conversation, turns, notes });
    this.#screen = new ScreenWaits({ spec, conversation, turns, notes, lostReplies });
    this.#reconciler = new Reconciler(cards, () => this.#waits);
    handleAbstentions({ sessionId: spec.id, viewers, cards, conversation, reply: this.reply.bind(this) });

    const reconcile = (): void => this.#reconciler.reconcile();
    conversation.calls.changed.on(reconcile);
    conversation.words.changed.on(reconcile);
    runner.started.on(({ terminal }) => terminal.gone.addEventListener('abort', reconcile));
    turns.ending.on(() => lostReplies.clear());
  }

  get isWaiting(): boolean {
    return this.#waits.length > 0;
  }

  /** Decides, as a call is announced, whether it is a question that needs no card. */
  route({ id, attempt }: HappeningOf<'call-announced'>): HookReply {
    const { spec, viewers, conversation, status } = this.#uses;
    const { reply, notice, used, awaitsMessage } = routeQuestion({
      toolName: attempt.name,
      input: attempt.input,
      stored: (questions) => storedAnswers(spec.cwd, questions),
      chatViewer: spec.questions === 'card' ? undefined : viewers.chatViewer,
    });
    if (notice) conversation.calls.noticeAt(id, notice, used);
    if (awaitsMessage) status.awaitMessage(true);
    return reply;
  }

  /** Holds a request of Claude's for as long as it waits for a person. */
  async hold(asked: HappeningOf<'call-asks' | 'form-asked'>, claude: Claude, hungUp: AbortSignal): Promise<HookReply> {
    const reply =
      asked.type === 'call-asks' ? this.#calls.hold(asked, claude, hungUp) : this.#forms.hold(asked, claude, hungUp);
    this.#reconciler.reconcile();
    return Promise.resolve(reply).finally(() => this.#reconciler.reconcile());
  }

  /** A call has run, and this is Claude's account of it. */
  ran(callId: string, response: unknown): void {
    const timeout = timeoutIn(response);
    if (timeout) this.#calls.waits.find((held) => held.callId === callId)?.end(timeout);
    this.#lostReplies.ran(callId, response);
  }

  observe(claude: Claude, observation: Observation): void {
    this.#calls.observe(observation);
    this.#screen.observe(claude, observation, this.#calls.explains(observation) || this.#forms.waits.length > 0);
    this.#reconciler.reconcile();
  }

  /** Claude's own dialog may have been answered a moment ago, so a reply is taken only after one more look. */
  reply(cardId: string, reply: Reply, viewerId?: string): Promise<string> {
    const { conversation, runner } = this.#uses;
    conversation.transcripts.read();
    if (runner.claude) this.observe(runner.claude, runner.claude.terminal.look());
    return this.#reconciler.reply(cardId, reply, viewerId);
  }

  /** Refuses all that is held, in the way that stops the turn. */
  cancel(): void {
    this.#forms.cancel();
    this.#calls.cancel();
    // A call that is cut off gets the same result as one that was refused in Claude's own dialog.
    this.#lostReplies.clear();
    this.#reconciler.reconcile();
  }

  get #waits(): Wait[] {
    return [...this.#calls.waits, ...this.#forms.waits, ...this.#screen.waits];
  }
}
