import { chooseItem, dismissAll, pressToClose, scrollList } from '../../claude/keyboard/work-dialog.ts';
import type { Claude } from '../../claude/process/instance.ts';
import { trustItem } from '../../claude/process/readiness.ts';
import type { Observation } from '../../claude/screen/observation.ts';
import { type Dialog, dialogIdentity, withoutKeyHints } from '../../claude/screen/read-dialog.ts';
import { readPanel } from '../../claude/screen/read-panel.ts';
import { declaredWait, isOffer, unnamedDialog } from '../../claude/screen/waiting.ts';
import { DIALOG_DRAWN_MS, PANEL_LOADING_MS } from '../../claude/timing.ts';
import { askedFor } from '../../claude/tools/roles.ts';
import { TandemError } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { codeBlock, quoted } from '../../lib/text.ts';
import type { Reply } from '../../model/cards.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { CANCELLED, END_TURN } from '../turn/turn-state.ts';
import type { Turns } from '../turn/turns.ts';
import { CARD_LIMIT_MS } from './await-text.ts';
import { type DialogMove, dialogCard, movesFor, unanswered } from './dialog-cards.ts';
import type { LostReplies } from './lost-replies.ts';
import type { NotesForModel } from './notes-for-model.ts';
import type { Wait } from './reconciler.ts';

interface Uses {
  spec: SessionSpec;
  conversation: Conversation;
  turns: Turns;
  notes: NotesForModel;
  lostReplies: LostReplies;
}

interface Seen {
  claude: Claude;
  identity: string;
  since: number;
  /** When it last got taller. One that still grows is not drawn yet. */
  grewAt: number;
  height: number;
  wait?: Wait;
}

/** What Claude waits for on its screen, with no hook to say so. A panel that a command asked for is text instead. */
export class ScreenWaits {
  readonly #uses: Uses;
  /** Those that have been prompted. Any other was only warmed up, unless a terminal shows it. */
  readonly #prompted = new WeakSet<Claude>();
  #seen: Seen | undefined;

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  get waits(): Wait[] {
    return this.#seen?.wait && !this.#seen.claude.terminal.gone.aborted ? [this.#seen.wait] : [];
  }

  /** `isExplained` if a held request accounts for what is on the screen. */
  observe(claude: Claude, observation: Observation, isExplained: boolean): void {
    if (!claude.keyboard.isBorrowed) claude.terminal.keepRoom(!observation.box && !!this.#uses.turns.current?.isUnsent);
    const dialog = isExplained || claude.keyboard.isBorrowed ? undefined : this.#awaited(claude, observation);
    const seen = this.#track(claude, dialog);
    if (!dialog || !seen || seen.wait) return;

    const { spec, turns, conversation, lostReplies } = this.#uses;
    const isOutput = !!turns.current?.isCommand && !turns.current.isUnsent && dialog.isPanel;
    if (!isSettled(seen, dialog, observation, isOutput)) return;
    const yes = spec.trust && !claude.hasStarted() ? trustItem(dialog) : undefined;
    if (yes !== undefined) this.#inBackground(claude, () => chooseItem(claude.terminal, dialog, yes));
    else if (isOutput) this.#print(claude, dialog);
    else if (isOffer(dialog) && (turns.current?.isUnsent || !claude.keyboard.isWatched)) {
      conversation.notice('info', `Declined an offer of Claude Code's: ${quoted(dialog.title)}`);
      this.#inBackground(claude, () => dismissAll(claude.terminal));
    } else if (lostReplies.resendIgnored()) this.#seen = undefined;
    else seen.wait = this.#waitFor(claude, dialog, observation);
  }

  /** The dialog that someone has to answer now, if there is one. */
  #awaited(claude: Claude, observation: Observation): Dialog | undefined {
    const { current: turn, phase } = this.#uses.turns;
    if (turn && claude.hasStarted()) this.#prompted.add(claude);
    const isWanted = !!turn || claude.keyboard.isWatched || this.#prompted.has(claude);
    // A cancel closes the dialog itself.
    if (!isWanted || observation.dialog?.awaitsModel || (phase === 'cancelling' && claude.hasStarted()))
      return undefined;
    return observation.dialog ?? (declaredWait(observation) && unnamedDialog(claude.terminal.screen.frame()));
  }

  #track(claude: Claude, dialog: Dialog | undefined): Seen | undefined {
    const identity = dialog && dialogIdentity(dialog);
    if (identity !== this.#seen?.identity || claude !== this.#seen?.claude) this.#seen = undefined;
    if (!dialog || !identity) return undefined;
    const now = performance.now();
    const height = dialog.text.split('\n').length;
    this.#seen ??= { claude, identity, since: now, grewAt: now, height };
    if (height > this.#seen.height) Object.assign(this.#seen, { height, grewAt: now });
    return this.#seen;
  }

  #print(claude: Claude, panel: Dialog): void {
    const { conversation } = this.#uses;
    this.#inBackground(claude, async () => {
      conversation.say(codeBlock((await readPanel(claude.terminal)) ?? withoutKeyHints(panel.text)));
      await dismissAll(claude.terminal);
      this.#endCommand();
    });
  }

  #waitFor(claude: Claude, dialog: Dialog, observation: Observation): Wait {
    const { conversation, spec, turns } = this.#uses;
    const { calls } = conversation;
    conversation.transcripts.read();
    conversation.hurryText();
    const attempts = calls.at('released', 'asking').flatMap((id) => calls.attemptOf(id) ?? []);
    // The question picker and an MCP server's form are never worked with keys.
    const isPicker =
      attempts.some((attempt) => askedFor(attempt) === 'question') || declaredWait(observation) === 'input';
    const moves = isPicker ? [] : movesFor(dialog);
    const options = moves.map(({ option }) => option);
    const explanation = turns.current && !turns.current.isCommand ? conversation.explanation() : '';
    return {
      card: () => dialogCard(dialog, options, spec.id, explanation),
      objection: (reply) => this.#objection(claude, reply),
      settle: async (reply) => {
        this.#seen = undefined;
        const move = moves.find(({ option }) => reply.type === 'option' && option.id === reply.optionId)?.move;
        await (move ? this.#make(claude, dialog, move) : this.#leave(claude, dialog, reply));
        return undefined;
      },
    };
  }

  /** With no turn to stop, a reply that answers nothing and closes nothing would only bring the card back. */
  #objection(claude: Claude, { type }: Reply): string | undefined {
    const closesIt = type === 'option' || (type === 'refuse' && claude.hasStarted());
    if (closesIt || this.#uses.turns.current) return undefined;
    return `Claude Code still waits. Pick one of the dialog's own options, or answer it in "tandem attach ${this.#uses.spec.id}".`;
  }

  async #make({ keyboard, terminal }: Claude, dialog: Dialog, move: DialogMove): Promise<void> {
    const isMade = await keyboard.borrow(() => {
      if ('item' in move) return chooseItem(terminal, dialog, move.item);
      if ('keys' in move) return pressToClose(terminal, dialog, move.keys);
      return scrollList(terminal, dialog, move.scroll).then(() => true);
    });
    if (!isMade)
      throw new TandemError(
        'unavailable',
        "Claude's screen is no longer what the card showed, so nothing was confirmed.",
      );
    this.#endCommand();
  }

  async #leave(claude: Claude, dialog: Dialog, reply: Reply): Promise<void> {
    const { spec, turns, notes } = this.#uses;
    const outcome = { error: unanswered(dialog, spec) };
    notes.passOnRefusal(reply, claude.hasStarted());
    // Esc would end a Claude that is starting, so its dialog stays for the next prompt or for a terminal.
    if (!claude.hasStarted()) return turns.tell({ type: 'abort', outcome });
    if (reply.type !== 'refuse') return turns.tell({ type: 'cancel', outcome });
    if (reply.interrupt && turns.current) return turns.tell({ type: 'cancel', outcome: CANCELLED });
    await claude.keyboard.borrow(() => dismissAll(claude.terminal));
    this.#endCommand();
  }

  #endCommand(): void {
    const { turns } = this.#uses;
    if (turns.current?.isCommand) turns.tell({ type: 'stop', outcome: END_TURN });
  }

  #inBackground({ keyboard }: Claude, exchange: () => Promise<unknown>): void {
    this.#seen = undefined;
    keyboard.borrow(exchange).catch((error: unknown) => log.error('could not work a dialog', error));
  }
}

/** Whether a dialog has stood for long enough to be acted on. */
function isSettled(
  { claude, since, grewAt }: Seen,
  dialog: Dialog,
  observation: Observation,
  isOutput: boolean,
): boolean {
  const now = performance.now();
  if (isOutput && dialog.looksUnfinished) return now - grewAt >= PANEL_LOADING_MS;
  const isStartupDialog = !claude.hasStarted() && dialog.items.length + dialog.actions.length > 0;
  // Anything else may be a permission whose hook is on its way or was just answered, or not a dialog at all.
  const isCertain = !dialog.looksUnfinished && (isStartupDialog || declaredWait(observation) === 'dialog');
  return (isCertain && now - grewAt >= DIALOG_DRAWN_MS) || now - (isOutput ? grewAt : since) >= CARD_LIMIT_MS;
}
