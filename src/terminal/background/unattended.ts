import { describeSession } from '../../host/client/connect.ts';
import { openUnattended } from '../../host/client/open.ts';
import { assertFolder } from '../../host/client/start.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import { invalidInput } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import { cardSummary } from '../../model/cards.ts';
import { findConversation, openElsewhere } from '../../store/history.ts';
import { inline } from '../cards/card-text.ts';
import { openTarget, sayIgnored } from '../sessions/open-target.ts';
import type { Target, TargetOptions } from '../sessions/session-target.ts';

const SUMMARY_LENGTH = 80;

export async function openWithoutViewer(target: Target): Promise<Viewer> {
  const { spec, isLive } = target;
  refuseOwnSession(spec.id);
  // A host that is started now would stay for an hour, though its Claude could never start.
  const stored = isLive ? undefined : await findConversation(spec.id);
  const pid = stored && openElsewhere(stored);
  if (pid) throw invalidInput(`Another Claude Code (pid ${pid}) has this conversation open. Quit it, or write there.`);
  if (!isLive) assertFolder(spec.cwd);
  return openTarget(target, openUnattended);
}

/** Claude may run other sessions. But it would wait for itself for ever, or have its own words taken for the user's. */
export function refuseOwnSession(sessionId: string): void {
  if (sessionId === process.env.TANDEM_SESSION)
    throw invalidInput('This shell is inside that session. Run the command in another terminal.');
}

export function sayTextIgnored({ questions, typed }: TargetOptions): void {
  if (questions === 'text' && typed.includes('--questions'))
    sayIgnored(['--questions text'], 'that is for a viewer, and this command leaves none. Questions come as cards');
}

/** What a message that Claude does not have yet waits for. */
export async function queuedNote(sessionId: string): Promise<string> {
  const [card] = (await describeSession(sessionId)).cards;
  if (!card) return 'The message is queued until the running turn has ended.';
  const summary = inline(oneLine(cardSummary(card), SUMMARY_LENGTH));
  return `The message is queued behind a ${card.kind} card, which "tandem permit ls" shows: ${summary}`;
}
