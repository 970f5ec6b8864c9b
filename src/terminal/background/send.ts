import { randomUUID } from 'node:crypto';
import { hostLost } from '../../host/channel.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import { invalidInput, TandemError } from '../../lib/errors.ts';
import { pending } from '../../lib/waiting.ts';
import type { SessionEvent } from '../../model/events.ts';
import { isLost } from '../../model/messages.ts';
import { describeLoss, problemOf } from '../../model/outcomes.ts';
import { cardListing } from '../cards/card-entry.ts';
import { readPipedPrompt, sayStdinAttached } from '../chat/piped-prompt.ts';
import { ScriptOutput } from '../chat/script-output.ts';
import { findSession } from '../sessions/find-session.ts';
import { messageWanted } from '../sessions/listings.ts';
import { sessionLabel } from '../sessions/session-rows.ts';
import { findTarget, type TargetOptions } from '../sessions/session-target.ts';
import type { ExitCode } from '../tty/exit.ts';
import { deadlineIn, EXIT, untilInterrupted } from '../tty/exit.ts';
import { openWithoutViewer, queuedNote, sayTextIgnored, sendOrStop } from './unattended.ts';

export interface SendFlags {
  prompt?: string;
  wait?: boolean;
  last?: boolean;
  /** In milliseconds. */
  timeout?: number;
}

/** `tandem send`. Gives the exit code. */
export async function send(options: TargetOptions, { prompt: words, wait, last, timeout }: SendFlags): Promise<number> {
  if (timeout !== undefined && !wait) throw invalidInput('--timeout says how long to wait. Give --wait with it.');
  if (last && !wait) throw invalidInput('--last says what to print of the reply. Give --wait with it.');
  const target = await findTarget({ ...options, session: await findSession(options.session, 'any') });
  // The shell's default is for sessions that start here, and must not change how a live one asks.
  if (target.isLive && !options.typed.includes('--questions')) target.spec.questions = 'auto';
  const prompt = await readPipedPrompt(words ?? target.prompt);
  sayStdinAttached(prompt);
  sayTextIgnored(options);
  return untilInterrupted(async (lifetime) => {
    const viewer = await openWithoutViewer(target);
    lifetime.onEnd(() => viewer.leave());
    const messageId = randomUUID();
    // A slow start or a hook of the user's can hold the message up, and that counts too.
    const deadline = deadlineIn(timeout);
    const delivery = await Promise.race([sendOrStop(viewer, target, prompt, messageId), deadline]);
    if (delivery === 'late') {
      console.error(`${sessionLabel(viewer.status)} has yet to take the message, which is still on its way.`);
      return EXIT.timedOut;
    }
    if (delivery === 'queued') console.error(await queuedNote(target.spec.id));
    else if (!wait) console.error(`Sent to ${sessionLabel(viewer.status)}.`);
    return wait ? printReply(viewer, messageId, deadline, new ScriptOutput(viewer, lifetime, { last })) : EXIT.done;
  });
}

/** Follows the message's turn until it has ended or a person is needed. Leaving early leaves it running. */
async function printReply(
  viewer: Viewer,
  messageId: string,
  deadline: Promise<unknown>,
  output: ScriptOutput,
): Promise<ExitCode> {
  const over = pending<{ code: ExitCode; note?: string }>();
  let isOwnTurn = false;
  let isOver = false;

  const handle = async (event: SessionEvent): Promise<void> => {
    if (isOver) return;
    if (event.type === 'message' && event.message.id === messageId) {
      const { message } = event;
      if (isLost(message)) return over.reject(new TandemError('claude-failed', describeLoss(message)));
      isOwnTurn ||= message.state !== 'queued';
    }
    if (isOwnTurn || event.type === 'status') output.print(event);
    if (event.type === 'card') {
      // The card may have been answered since.
      const session = await viewer.describe();
      const note = session.cards.map((card) => cardListing(session, card)).join('\n\n');
      if (note) over.resolve({ code: EXIT.needsPerson, note });
    } else if (event.type === 'turn-end' && event.messageIds.includes(messageId)) {
      isOver = true;
      const problem = problemOf(event.outcome);
      if (problem) return over.reject(new TandemError('claude-failed', problem));
      const [note] = messageWanted({ ...viewer.status, cards: [] });
      over.resolve({ code: note ? EXIT.needsPerson : EXIT.done, note });
    }
  };
  viewer.follow(handle).then(() => over.reject(hostLost()), over.reject);
  void deadline.then(() =>
    over.resolve({ code: EXIT.timedOut, note: `${sessionLabel(viewer.status)} is still working.` }),
  );

  const { code, note } = await over.promise.finally(() => {
    isOver = true;
    output.end();
  });
  if (note) console.error(note);
  return code;
}
