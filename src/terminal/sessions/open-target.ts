import { claimingName, renameSession } from '../../host/client/names.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import { TandemError } from '../../lib/errors.ts';
import { oneLine, printable } from '../../lib/text.ts';
import { cardSummary } from '../../model/cards.ts';
import type { SessionSpec } from '../../model/session.ts';
import { shortSessionId } from '../../model/session.ts';
import type { Target } from './session-target.ts';

const SUMMARY_LENGTH = 80;

/** Opens the session. One that was live has not seen the flags: it takes those that it can, and the rest are named. */
export async function openTarget(target: Target, open: (spec: SessionSpec) => Promise<Viewer>): Promise<Viewer> {
  const { spec, isLive } = target;
  if (!isLive) {
    const viewer = await (spec.name ? claimingName(spec.name, spec.id, () => open(spec)) : open(spec));
    for (const loss of viewer.losses) console.error(`tandem: ${printable(loss)}`);
    return viewer;
  }
  if (spec.name) await renameSession(spec.id, spec.name);
  const viewer = await open(spec);
  try {
    await applyFlags(viewer, target);
    return viewer;
  } catch (error) {
    await viewer.leave();
    throw error;
  }
}

async function applyFlags(viewer: Viewer, { spec, choices, startFlags }: Target): Promise<void> {
  if (Object.keys(choices).length > 0) await viewer.choose(choices);
  sayIgnored(startFlags, `the session is live already. End it first with "tandem stop ${shortSessionId(spec.id)}"`);
}

export function sayIgnored(flags: string[], why: string): void {
  if (flags.length > 0) console.error(printable(`tandem: Ignored ${[...new Set(flags)].join(', ')}, as ${why}.`));
}

/** A message refuses each open card, and whoever put it on a command line cannot have seen one. */
export function assertNoOpenCard({ cardsAtJoin: [card], status }: Viewer): void {
  if (!card) return;
  const session = shortSessionId(status.id);
  throw new TandemError(
    'unavailable',
    `Nothing was sent, as the message would refuse the open ${card.kind} card: ${oneLine(cardSummary(card), SUMMARY_LENGTH)}\n` +
      `"tandem send ${session}" queues it behind the card, and "tandem permit deny ${session} --message" refuses with it.`,
  );
}
