import type { Reply } from '../../model/cards.ts';
import type { CardOutcome } from '../../model/outcomes.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { HookEventOf } from '../hooks/events.ts';
import type { HookReply } from '../hooks/replies.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import type { Observation } from '../screen/observation.ts';
import type { Emit, Source } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import { type CallsOwner, HeldCalls } from './held-calls.ts';
import { HeldForms } from './held-forms.ts';
import { LostReplies } from './lost-replies.ts';
import { NotesForModel } from './notes-for-model.ts';
import { Reconciler, type Wait } from './reconciler.ts';
import { ScreenWaits } from './screen-waits.ts';

export interface WaitsOwner extends CallsOwner {
  /** Whether a viewer's message is on its way to the input box. */
  isPromptWaiting(): boolean;
}

interface Dependencies {
  spec: SessionSpec;
  process: ClaudeProcess;
  owner: WaitsOwner;
  output: Output;
  work: Work;
  awaitText: Source['awaitText'];
  emit: Emit;
}

/** All that one Claude needs a person for: held calls, held forms, and what only its screen shows. */
export class Waits {
  readonly notes: NotesForModel;
  readonly #deps: Dependencies;
  readonly #lostReplies: LostReplies;
  readonly #calls: HeldCalls;
  readonly #forms: HeldForms;
  readonly #screen: ScreenWaits;
  readonly #reconciler: Reconciler;
  #isAbandoned = false;

  constructor(deps: Dependencies) {
    const { spec, process, owner, output, work, awaitText, emit } = deps;
    const notes = new NotesForModel(emit);
    const lostReplies = new LostReplies(output.calls, emit);
    this.#deps = deps;
    this.notes = notes;
    this.#lostReplies = lostReplies;
    this.#calls = new HeldCalls({ process, owner, output, work, awaitText, emit, notes, lostReplies });
    this.#forms = new HeldForms({ process, owner, output, work, awaitText, notes });
    this.#screen = new ScreenWaits({ spec, process, owner, output, work, emit, notes, lostReplies });
    this.#reconciler = new Reconciler(emit, () => this.#waits);
    output.calls.changed.on(() => this.#reconciler.reconcile());
    work.ended.on(() => {
      lostReplies.clear();
      this.#reconciler.reconcile();
    });
  }

  get isWaiting(): boolean {
    return this.#waits.length > 0;
  }

  /** Holds a request of Claude's for as long as it waits for a person. */
  async hold(asked: HookEventOf<'call-asks' | 'form-asked'>, hungUp: AbortSignal): Promise<HookReply> {
    const reply = asked.type === 'call-asks' ? this.#calls.hold(asked, hungUp) : this.#forms.hold(asked, hungUp);
    this.#reconciler.reconcile();
    this.#deps.process.terminal.changed.emit();
    return Promise.resolve(reply).finally(() => this.#reconciler.reconcile());
  }

  /** A call has run, and this is Claude's account of it. */
  ran(callId: string, response: unknown): void {
    this.#calls.ran(callId, response);
    this.#lostReplies.ran(callId, response);
  }

  observe(observation: Observation): void {
    this.#calls.observe(observation);
    this.#screen.observe(observation, this.#calls.explains(observation) || this.#forms.waits.length > 0);
    this.#reconciler.reconcile();
  }

  /** Claude's own dialog may have been answered a moment ago, so a reply is taken only after one more look. */
  reply(cardId: string, reply: Reply, viewerId?: string): Promise<CardOutcome | undefined> {
    const { output, process } = this.#deps;
    output.read();
    this.observe(process.terminal.look());
    return this.#reconciler.reply(cardId, reply, viewerId);
  }

  /** Refuses all that is held, in the way that stops the turn. */
  endAll(outcome: CardOutcome): void {
    for (const waits of [this.#forms, this.#calls, this.#screen]) waits.endAll(outcome);
    // A call that is cut off gets the same result as one that was refused in Claude's own dialog.
    this.#lostReplies.clear();
    this.#reconciler.reconcile();
  }

  /** Claude is going. It gets no answer, which it would record as the user's. */
  abandon(): void {
    for (const wait of this.#waits) wait.outcome = { type: 'claude-ended' };
    this.#isAbandoned = true;
    this.#reconciler.reconcile();
  }

  get #waits(): Wait[] {
    if (this.#isAbandoned) return [];
    return [...this.#calls.waits, ...this.#forms.waits, ...this.#screen.waits];
  }
}
