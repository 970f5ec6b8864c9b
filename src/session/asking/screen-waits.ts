import { chooseItem, dismissAll, pressToClose, scrollList } from '../../claude/keyboard/work-dialog.ts';
import type { Claude } from '../../claude/process/instance.ts';
import { trustItem } from '../../claude/process/readiness.ts';
import type { Sight } from '../../claude/screen/observation.ts';
import { type Dialog, dialogIdentity, withoutKeyHints } from '../../claude/screen/read-dialog.ts';
import { TandemError } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { codeBlock } from '../../lib/text.ts';
import type { Reply } from '../../model/cards.ts';
import type { SessionParts } from '../parts.ts';
import { CANCELLED, END_TURN } from '../turn/turn-state.ts';
import { type DialogMove, dialogCard, movesFor, unanswered } from './dialog-cards.ts';
import { passOnRefusal } from './notes-for-model.ts';

/** A dialog is drawn over several frames, and a panel fills in after it opens. */
const DRAWN_MS = 300;
/** A screen that may be a permission dialog whose hook is on its way, or not a dialog at all. */
const DOUBTFUL_MS = 2500;
/** A panel may be fetching its figures. */
const UNFINISHED_MS = 8000;

/** Whatever Claude waits for on its screen, with no hook to say so, becomes a card or, if it only shows something, text. */
export class Dialogs {
  /** Set while the turn is a slash command, whose panel is its output. */
  isCommand = false;
  readonly #parts: SessionParts;
  #seen: { identity: string; since: number; height: number; cardId?: string } | undefined;

  constructor(parts: SessionParts) {
    this.#parts = parts;
  }

  /** `isExplained` if a held hook accounts for what is on the screen. */
  observe(claude: Claude, sight: Sight, isExplained: boolean): void {
    const dialog = isExplained || claude.keyboard.isBorrowed ? undefined : sight.dialog;
    const identity = dialog && dialogIdentity(dialog);
    if (identity !== this.#seen?.identity) this.forget('The dialog has closed.');
    if (!dialog || !identity) return;
    const height = dialog.text.split('\n').length;
    // One that still grows is not drawn yet.
    if (!this.#seen || height > this.#seen.height)
      this.#seen = { ...this.#seen, identity, height, since: performance.now() };
    if (this.#seen.cardId || performance.now() - this.#seen.since < settlingTime(dialog, sight, claude)) return;

    const { approvals, spec, turns } = this.#parts;
    const yes = spec.trust && !claude.hasStarted() ? trustItem(dialog) : undefined;
    if (yes !== undefined) this.#inBackground(claude, () => chooseItem(claude.terminal, dialog, yes));
    // Outside a turn the dialog is held for the first prompt, or was opened by someone who is looking at it.
    else if (turns.phase === 'idle' || turns.phase === 'cancelling') return;
    else if (this.isCommand && turns.phase !== 'delivering' && dialog.isPanel) this.#print(claude, dialog);
    else if (approvals.resendIgnored()) this.#seen = undefined;
    else this.#seen.cardId = this.#raise(claude, dialog, sight);
  }

  forget(outcome: string): void {
    if (this.#seen?.cardId) this.#parts.cards.withdraw(this.#seen.cardId, outcome);
    this.#seen = undefined;
  }

  #print(claude: Claude, panel: Dialog): void {
    const { conversation, turns } = this.#parts;
    conversation.say(codeBlock(withoutKeyHints(panel.text)));
    this.#inBackground(claude, () => dismissAll(claude.terminal));
    turns.tell({ type: 'stop', outcome: END_TURN });
  }

  #raise(claude: Claude, dialog: Dialog, { status }: Sight): string {
    const { cards, conversation, spec } = this.#parts;
    conversation.transcripts.read();
    const { calls } = conversation;
    const asksQuestion = calls.at('released', 'asking').some((id) => calls.attemptOf(id)?.name === 'AskUserQuestion');
    // The question picker and an MCP server's form are never worked with keys.
    const moves = asksQuestion || status?.waitingFor === 'input needed' ? [] : movesFor(dialog);
    const card = dialogCard(
      dialog,
      moves.map(({ option }) => option),
      spec.id,
      this.isCommand ? '' : conversation.explanation,
    );
    cards.raise(card, {
      verify: () => this.observe(claude, claude.terminal.look(), false),
      settle: async (reply) => {
        this.#seen = undefined;
        const move = moves.find(({ option }) => reply.type === 'option' && option.id === reply.optionId)?.move;
        await (move ? this.#make(claude, dialog, move) : this.#leave(claude, dialog, reply));
        return undefined;
      },
    });
    return card.id;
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
    if (this.isCommand) this.#parts.turns.tell({ type: 'stop', outcome: END_TURN });
  }

  async #leave(claude: Claude, dialog: Dialog, reply: Reply): Promise<void> {
    const { spec, turns } = this.#parts;
    const outcome = { error: unanswered(dialog, spec) };
    passOnRefusal(this.#parts, reply, claude.hasStarted());
    // Esc would end a Claude that is starting, so its dialog stays for the next prompt or for a terminal.
    if (!claude.hasStarted()) return turns.tell({ type: 'abort', outcome });
    if (reply.type !== 'refuse') return turns.tell({ type: 'cancel', outcome });
    if (reply.interrupt) return turns.tell({ type: 'cancel', outcome: CANCELLED });
    await claude.keyboard.borrow(() => dismissAll(claude.terminal));
    if (this.isCommand) turns.tell({ type: 'stop', outcome: END_TURN });
  }

  #inBackground({ keyboard }: Claude, exchange: () => Promise<unknown>): void {
    this.#seen = undefined;
    keyboard.borrow(exchange).catch((error: unknown) => log.error('could not work a dialog', error));
  }
}

function settlingTime({ looksUnfinished, items, actions }: Dialog, { status }: Sight, claude: Claude): number {
  if (looksUnfinished) return UNFINISHED_MS;
  const isStartupDialog = !claude.hasStarted() && items.length + actions.length > 0;
  return isStartupDialog || status?.waitingFor === 'dialog open' ? DRAWN_MS : DOUBTFUL_MS;
}
