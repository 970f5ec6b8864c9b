import { log } from '../../lib/log.ts';
import { codeBlock, quoted } from '../../lib/text.ts';
import { awakeNow } from '../../lib/waiting.ts';
import type { Reply } from '../../model/cards.ts';
import { CANCELLED, type CardOutcome, END_TURN } from '../../model/outcomes.ts';
import type { SessionSpec } from '../../model/session.ts';
import { chooseItem, dismissAll, itemTakenBy, pressToClose, scrollList } from '../keyboard/work-dialog.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import { trustItem } from '../process/readiness.ts';
import type { Observation } from '../screen/observation.ts';
import { type Dialog, dialogIdentity, withoutKeyHints } from '../screen/read-dialog.ts';
import { readPanel } from '../screen/read-panel.ts';
import { declaredWait, isOffer, isProgress, unnamedDialog } from '../screen/waiting.ts';
import type { Emit } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import { CARD_LIMIT_MS, DIALOG_DRAWN_MS, PANEL_LOADING_MS, STATUS_LAG_MS } from '../timing.ts';
import { askedFor } from '../tools/tools.ts';
import { type DialogMove, dialogCard, movesFor, screenHasChanged, unanswered } from './dialog-cards.ts';
import type { LostReplies } from './lost-replies.ts';
import type { NotesForModel } from './notes-for-model.ts';
import type { Wait } from './reconciler.ts';

interface Dependencies {
  spec: SessionSpec;
  process: ClaudeProcess;
  owner: { isPromptWaiting(): boolean };
  output: Output;
  work: Work;
  emit: Emit;
  notes: NotesForModel;
  lostReplies: LostReplies;
}

interface Seen {
  identity: string;
  since: number;
  /** When it last got taller. One that still grows is not drawn yet. */
  grewAt: number;
  height: number;
  /** The dialog came up at a person's keys. */
  isPersons: boolean;
  wait?: Wait;
}

/** What Claude waits for on its screen, with no hook to say so. A panel that a command asked for is text instead. */
export class ScreenWaits {
  readonly #deps: Dependencies;
  /** Before its first prompt Claude was only warmed up, and its dialogs get no card unless a terminal shows them. */
  #wasPrompted = false;
  #seen: Seen | undefined;
  #typedAt = Number.NEGATIVE_INFINITY;

  constructor(deps: Dependencies) {
    const { keyboard, terminal } = deps.process;
    this.#deps = deps;
    keyboard.typed.on((keys) => {
      const wait = this.#seen?.wait;
      this.#typedAt = awakeNow();
      const dialog = wait && terminal.look().dialog;
      const label = dialog && itemTakenBy(keys, dialog);
      if (wait) wait.outcome = label ? { type: 'chose', label, by: 'terminal' } : undefined;
    });
  }

  get waits(): Wait[] {
    return this.#seen?.wait ? [this.#seen.wait] : [];
  }

  endAll(outcome: CardOutcome): void {
    if (this.#seen?.wait) this.#seen.wait.outcome = outcome;
    this.#seen = undefined;
  }

  /** `isExplained` if a held request accounts for what is on the screen. */
  observe(observation: Observation, isExplained: boolean): void {
    const { spec, process, owner, work, emit, lostReplies } = this.#deps;
    const { keyboard, terminal } = process;
    if (!keyboard.isBorrowed) terminal.keepEnlarged(!observation.box && owner.isPromptWaiting());
    const dialog = isExplained || keyboard.isBorrowed ? undefined : this.#awaited(observation);
    const seen = this.#track(dialog);
    if (seen && this.#isLeftInTheWay(seen, observation)) {
      this.#inBackground(() => dismissAll(terminal));
      return;
    }
    if (!dialog || !seen || seen.wait) return;
    const isOutput = work.isCommand && dialog.isPanel;
    if (!this.#isSettled(seen, dialog, observation, isOutput)) return;
    const yes = process.hasStarted() ? lostReplies.yesToEdit(dialog) : spec.trust ? trustItem(dialog) : undefined;
    if (yes !== undefined) this.#inBackground(() => chooseItem(terminal, dialog, yes));
    else if (isOutput) this.#print(dialog);
    else if (isOffer(dialog) && (owner.isPromptWaiting() || !keyboard.isWatched)) {
      emit({ type: 'notice', level: 'info', text: `Declined an offer of Claude Code's: ${quoted(dialog.title)}` });
      this.#inBackground(() => dismissAll(terminal));
    } else if (lostReplies.resendIgnored()) this.#seen = undefined;
    else seen.wait = this.#waitFor(dialog, observation);
  }

  get #isInTurn(): boolean {
    return this.#deps.work.isOn || this.#deps.owner.isPromptWaiting();
  }

  /** The dialog that someone has to answer now, if there is one. */
  #awaited(observation: Observation): Dialog | undefined {
    const { process, work } = this.#deps;
    this.#wasPrompted ||= this.#isInTurn && process.hasStarted();
    const isWanted = this.#isInTurn || process.keyboard.isWatched || this.#wasPrompted;
    // A cancel closes the dialog itself.
    if (!isWanted || observation.dialog?.awaitsModel || work.phase === 'cancelling') return undefined;
    if (!process.hasStarted() && observation.dialog && isProgress(observation.dialog)) return undefined;
    return observation.dialog ?? (declaredWait(observation) && unnamedDialog(process.terminal.screen.frame()));
  }

  #track(dialog: Dialog | undefined): Seen | undefined {
    const identity = dialog && dialogIdentity(dialog);
    if (identity !== this.#seen?.identity) this.#seen = undefined;
    if (!dialog || !identity) return undefined;
    const now = awakeNow();
    const height = dialog.text.split('\n').length;
    this.#seen ??= { identity, since: now, grewAt: now, height, isPersons: now - this.#typedAt < STATUS_LAG_MS };
    if (height > this.#seen.height) Object.assign(this.#seen, { height, grewAt: now });
    return this.#seen;
  }

  /** Whether it is a panel or a picker that a person has opened and left, while a message waits for the input box. */
  #isLeftInTheWay({ isPersons }: Seen, observation: Observation): boolean {
    const { process, owner } = this.#deps;
    const isLeft = isPersons && process.hasStarted() && awakeNow() - this.#typedAt > STATUS_LAG_MS;
    return isLeft && owner.isPromptWaiting() && (declaredWait(observation) ?? 'dialog') === 'dialog';
  }

  /** Whether a dialog has stood for long enough to be acted on. */
  #isSettled({ since, grewAt }: Seen, dialog: Dialog, observation: Observation, isOutput: boolean): boolean {
    const now = awakeNow();
    if (isOutput && dialog.looksUnfinished) return now - grewAt >= PANEL_LOADING_MS;
    const isStartupDialog = !this.#deps.process.hasStarted() && dialog.items.length + dialog.actions.length > 0;
    // Anything else may be a permission whose hook is on its way or was just answered, or not a dialog at all.
    const isCertain = !dialog.looksUnfinished && (isStartupDialog || declaredWait(observation) === 'dialog');
    return (isCertain && now - grewAt >= DIALOG_DRAWN_MS) || now - (isOutput ? grewAt : since) >= CARD_LIMIT_MS;
  }

  #print(panel: Dialog): void {
    const { output, process } = this.#deps;
    this.#inBackground(async () => {
      output.say(codeBlock((await readPanel(process.terminal)) ?? withoutKeyHints(panel.text)));
      await dismissAll(process.terminal);
      this.#endCommand();
    });
  }

  #waitFor(dialog: Dialog, observation: Observation): Wait {
    const { output, spec, work } = this.#deps;
    const { calls } = output;
    output.read();
    const attempts = calls.at('released', 'asking').flatMap((id) => calls.attemptOf(id) ?? []);
    // The question picker and an MCP server's form are never worked with keys.
    const isPicker =
      attempts.some((attempt) => askedFor(attempt) === 'question') || declaredWait(observation) === 'input';
    const moves = isPicker ? [] : movesFor(dialog);
    const options = moves.map(({ option }) => option);
    const explanation = work.isOn && !work.isCommand ? output.explanation() : '';
    return {
      card: () => dialogCard(dialog, options, spec.id, explanation),
      objection: (reply) => this.#objection(reply),
      settle: (reply) => {
        this.#seen = undefined;
        const move = moves.find(({ option }) => reply.type === 'option' && option.id === reply.optionId)?.move;
        return move ? this.#make(dialog, move) : this.#leave(dialog, reply);
      },
    };
  }

  /** With no turn to stop, a reply that answers nothing and closes nothing would only bring the card back. */
  #objection({ type }: Reply): string | undefined {
    const { process, spec } = this.#deps;
    if (type === 'option' || (type === 'refuse' && process.hasStarted()) || this.#isInTurn) return undefined;
    return `Claude Code still waits. Pick one of the dialog's own options, or answer it in "tandem attach ${spec.id}".`;
  }

  async #make(dialog: Dialog, move: DialogMove): Promise<void> {
    const { process } = this.#deps;
    const { keyboard, terminal } = process;
    process.lastChoice = 'item' in move ? dialog.items[move.item] : undefined;
    const isMade = await keyboard.borrow(() => {
      if ('item' in move) return chooseItem(terminal, dialog, move.item);
      if ('keys' in move) return pressToClose(terminal, dialog, move.keys);
      return scrollList(terminal, dialog, move.scroll).then(() => true);
    });
    if (!isMade) throw screenHasChanged();
    this.#endCommand();
  }

  async #leave(dialog: Dialog, reply: Reply): Promise<void> {
    const { spec, process, work, emit, notes } = this.#deps;
    const outcome =
      reply.type === 'refuse' && process.hasStarted() ? CANCELLED : { error: unanswered(dialog, spec, reply) };
    notes.passOnRefusal(reply, process.hasStarted());
    // Esc would end a Claude that is starting, so its dialog stays for the next prompt or for a terminal.
    if (!process.hasStarted()) return emit({ type: 'work-stopping', outcome });
    if (reply.type !== 'refuse' || (reply.interrupt && this.#isInTurn)) return work.stop(outcome);
    await process.keyboard.borrow(() => dismissAll(process.terminal));
    this.#endCommand();
  }

  #endCommand(): void {
    const { work } = this.#deps;
    if (work.isCommand) work.tell({ type: 'stop', outcome: END_TURN });
  }

  #inBackground(exchange: () => Promise<unknown>): void {
    this.#seen = undefined;
    this.#deps.process.keyboard.borrow(exchange).catch((error: unknown) => log.error('could not work a dialog', error));
  }
}
