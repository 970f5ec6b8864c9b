import { randomUUID } from 'node:crypto';
import { type Failure, TandemError } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import type { CardOption, DialogCard, Reply } from '../../model/cards.ts';
import { trustItem } from '../process/readiness.ts';
import { type Dialog, withoutKeyHints } from '../screen/read-dialog.ts';

/** What to do on the screen for one of a dialog card's options. */
export type DialogMove = { item: number } | { keys: string } | { scroll: 'above' | 'below' };

const QUOTE_LENGTH = 500;

/** Each option that the dialog offers, with its move. */
export function movesFor(dialog: Dialog): { option: CardOption; move: DialogMove }[] {
  const entry = (id: string, label: string, move: DialogMove): { option: CardOption; move: DialogMove } => ({
    option: { id, label, effect: 'choose' },
    move,
  });
  const hasList = dialog.items.length > 0;
  return [
    ...(hasList && dialog.more.above ? [entry('earlier', 'Show the lines above', { scroll: 'above' })] : []),
    ...dialog.items.map((label, item) => entry(`option-${item + 1}`, label, { item })),
    ...(hasList && dialog.more.below ? [entry('later', 'Show the lines below', { scroll: 'below' })] : []),
    ...dialog.actions.map(({ label, keys }, index) => entry(`option-${index + 1}`, label, { keys })),
  ];
}

export function dialogCard(dialog: Dialog, options: CardOption[], sessionId: string, explanation: string): DialogCard {
  return {
    kind: 'dialog',
    id: `dialog-${randomUUID().slice(0, 8)}`,
    title: oneLine(dialog.title, 120),
    isTrust: trustItem(dialog) !== undefined,
    text:
      options.length > 0 && !dialog.isCut
        ? withoutControls(dialog)
        : `${dialog.text}\n\nTo work this dialog yourself, run: tandem attach ${sessionId}`,
    explanation,
    options: [...options, { id: 'dismiss', label: 'Dismiss', effect: 'refuse' }],
  };
}

/** The card's options stand for its list and its keys. A line that says more than its option does stays. */
function withoutControls({ text, items }: Dialog): string {
  const isItem = (line: string): boolean => items.includes(line.trim().replace(/^\d+\.\s+/, ''));
  return withoutKeyHints(text)
    .split('\n')
    .filter((line) => !isItem(line))
    .join('\n')
    .trimEnd();
}

/** Says what Claude asks and how to answer it, when a dialog got no answer. */
export function unanswered(dialog: Dialog, { id, cwd }: { id: string; cwd: string }, reply: Reply): Failure {
  // A client that presses buttons unasked can never pick one of these, and its user needs another way.
  const otherWays = reply.type === 'refuse' ? '' : ', or start Tandem with --trust, or run "claude" there once';
  const message =
    trustItem(dialog) === undefined
      ? `Claude Code asked, and got no answer: ${oneLine(dialog.text, QUOTE_LENGTH)}\n` +
        `Send the message again and pick one of the dialog's own options, or answer it in "tandem attach ${id}".`
      : `Claude Code asks whether you trust ${/^\/.*/m.exec(dialog.text)?.[0] ?? cwd}, and Tandem never assumes so.\n` +
        `Send the message again and pick "Yes"${otherWays}.`;
  return { code: 'unavailable', message };
}

export function screenHasChanged(): TandemError {
  return new TandemError('unavailable', "Claude's screen is no longer what the card showed, so nothing was confirmed.");
}
