import type { Viewer } from '../../host/client/viewer.ts';
import { hasCode, TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { Card } from '../../model/cards.ts';
import { isLost, type LostMessage } from '../../model/messages.ts';
import { describeLoss, problemOf } from '../../model/outcomes.ts';
import type { Prompt } from '../../model/prompt.ts';
import type { ExitCode } from '../tty/exit.ts';
import { deadlineIn, EXIT } from '../tty/exit.ts';
import type { OutputFormat } from './script-output.ts';
import { ScriptOutput } from './script-output.ts';

export interface TurnFlags extends OutputFormat {
  /** In milliseconds. */
  timeout?: number;
}

/** One turn for a script, which refuses its own cards. Throws unless the turn ended normally or at the timeout. */
export async function pipedChat(
  viewer: Viewer,
  prompt: Prompt,
  lifetime: Lifetime,
  { timeout, ...format }: TurnFlags = {},
): Promise<ExitCode> {
  const output = new ScriptOutput(viewer, lifetime, format);
  // In a live session the prompt may have to wait for someone else's turn, whose text and cards are theirs.
  let isOwnTurn = viewer.status.state === 'idle';
  let refused: Card | undefined;
  let lost: LostMessage | undefined;
  lifetime.onEnd(() => isOwnTurn && viewer.cancel());

  const decline = async (card: Card): Promise<void> => {
    try {
      if (card.kind === 'question') await viewer.reply(card.id, { type: 'in-chat' });
      else {
        await viewer.reply(card.id, { type: 'refuse', interrupt: true });
        refused ??= card;
      }
    } catch (error) {
      if (!hasCode(error, 'already-answered')) throw error;
    }
  };
  const following = viewer.follow(async (event) => {
    if (event.type === 'message' && event.message.viewerId === viewer.id) {
      lost = isLost(event.message) ? event.message : undefined;
      isOwnTurn ||= !lost && event.message.state !== 'queued';
      // Its loss is this command's error.
      if (!format.json) return;
    }
    if (isOwnTurn || event.type === 'status') output.print(event);
    if (isOwnTurn && event.type === 'card') await decline(event.card);
  });

  try {
    const turn = viewer.prompt(prompt);
    const ended = Promise.race([turn, following.then(() => turn)]);
    const stopReason = await Promise.race([ended, deadlineIn(timeout)]);
    if (stopReason === 'late') {
      const wasOwnTurn = isOwnTurn;
      if (wasOwnTurn) viewer.cancel();
      if (wasOwnTurn) await ended.catch(() => undefined);
      output.end();
      console.error(
        wasOwnTurn
          ? 'Stopped the turn at the timeout.'
          : "At the timeout the message still waits behind someone else's turn.",
      );
      return EXIT.timedOut;
    }
    const problem = lost ? describeLoss(lost) : problemOf({ stopReason });
    if (problem) throw new TandemError('claude-failed', problem);
  } catch (error) {
    if (!refused) throw error;
  } finally {
    isOwnTurn = false;
    output.end();
  }
  if (refused) throw refusal(refused);
  return EXIT.done;
}

function refusal(card: Card): TandemError {
  const { kind, title } = card;
  const permission = kind === 'permission' ? ', or allow it beforehand with "-- --allowedTools RULE"' : '';
  const remedy = kind === 'dialog' && card.isTrust ? ', or pass --trust' : permission;
  return new TandemError(
    'unavailable',
    `Refused a ${kind} card, as there is no terminal to ask on: ${title}\nRun this in a terminal${remedy}.`,
  );
}
