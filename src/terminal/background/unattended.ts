import { describeSession, stopSession } from '../../host/client/connect.ts';
import { openSession } from '../../host/client/open.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import type { Delivery } from '../../host/protocol.ts';
import { invalidInput } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import { cardSummary } from '../../model/cards.ts';
import type { Prompt } from '../../model/prompt.ts';
import { inline } from '../cards/card-text.ts';
import { openTarget, sayIgnored } from '../sessions/open-target.ts';
import type { Target, TargetOptions } from '../sessions/session-target.ts';

const SUMMARY_LENGTH = 80;

export function openWithoutViewer(target: Target): Promise<Viewer> {
  refuseOwnSession(target.spec.id);
  return openTarget(target, (spec) => openSession(spec));
}

/** A host that was started only for a message that has failed would stay for an hour, in this shell's environment. */
export async function sendOrStop(
  viewer: Viewer,
  { isLive, spec }: Target,
  prompt: Prompt,
  id?: string,
): Promise<Delivery> {
  try {
    return await viewer.send(prompt, id);
  } catch (error) {
    const session = isLive ? undefined : await viewer.describe().catch(() => undefined);
    if (session?.state === 'idle' && session.viewers === 0) await stopSession(spec.id);
    throw error;
  }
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
