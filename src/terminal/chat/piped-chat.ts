import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { Viewer } from '../../host/client/viewer.ts';
import { hasCode, invalidInput, TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { Card } from '../../model/cards.ts';
import { STOP_MESSAGES } from '../../model/events.ts';
import type { Prompt } from '../../model/prompt.ts';
import { painterFor } from '../tty/style.ts';
import { ConversationPrinter } from './conversation-printer.ts';

/** A script may hand down a pipe that nobody ever writes to. Claude Code waits as long for one. */
const PIPED_INPUT_TIMEOUT_MS = 3000;

/** The prompt from the command line or from stdin. With both, what was piped in is an attachment to the words. */
export async function readPipedPrompt(words: string | undefined): Promise<Prompt> {
  if (words === undefined) {
    const piped = process.stdin.isTTY ? '' : await text(process.stdin);
    if (piped.trim()) return [{ type: 'text', text: piped }];
    throw invalidInput('There is no prompt. Without a terminal, give one as an argument or on stdin.');
  }
  const content = (await hasPipedInput()) ? await text(process.stdin) : '';
  const attached: Prompt = content.trim() ? [{ type: 'attachment', uri: 'stdin', content, encoding: 'utf8' }] : [];
  return [{ type: 'text', text: words }, ...attached];
}

async function hasPipedInput(): Promise<boolean> {
  const stdin = fstatSync(0);
  if (!stdin.isFIFO()) return stdin.isFile();
  try {
    await once(process.stdin, 'readable', { signal: AbortSignal.timeout(PIPED_INPUT_TIMEOUT_MS) });
    return true;
  } catch {
    process.stderr.write('Nothing came on stdin, so the prompt goes without it. "< /dev/null" skips this wait.\n');
    process.stdin.destroy();
    return false;
  }
}

/** One turn for a script: the reply goes to stdout and all else to stderr. Throws unless the turn ended normally. */
export async function pipedChat(viewer: Viewer, prompt: Prompt, lifetime: Lifetime): Promise<void> {
  const printer = new ConversationPrinter({
    reply: (piece) => process.stdout.write(piece),
    aside: (lines) => process.stderr.write(lines),
    paint: painterFor(process.stderr),
  });
  // In a live session the prompt may have to wait for someone else's turn, whose text and cards are theirs.
  let isOwnTurn = viewer.status.state === 'idle';
  let refused: Card | undefined;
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
    if (event.type === 'user') isOwnTurn ||= event.viewerId === viewer.id;
    else if (isOwnTurn && event.type === 'card') await decline(event.card);
    else if (isOwnTurn) printer.print(event);
  });

  try {
    const turn = viewer.prompt(prompt);
    const stopReason = await Promise.race([turn, following.then(() => turn)]);
    if (stopReason !== 'end_turn' && !refused) throw new TandemError('claude-failed', STOP_MESSAGES[stopReason]);
  } catch (error) {
    if (!refused) throw error;
  } finally {
    isOwnTurn = false;
  }
  if (refused) throw refusal(refused);
}

function refusal({ kind, title }: Card): TandemError {
  const flag = {
    permission: 'allow it beforehand with "-- --allowedTools RULE"',
    dialog: 'pass --trust for a new folder',
  };
  const remedy = kind === 'permission' || kind === 'dialog' ? `, or ${flag[kind]}` : '';
  return new TandemError(
    'unavailable',
    `Refused a ${kind} card, as there is no terminal to ask on: ${title}\nRun this in a terminal${remedy}.`,
  );
}
