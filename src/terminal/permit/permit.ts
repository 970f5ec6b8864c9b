import { createInterface } from 'node:readline/promises';
import { cardOutcome, replyToCard } from '../../host/client/connect.ts';
import { alreadyAnswered, hasCode, invalidInput, messageOf, TandemError } from '../../lib/errors.ts';
import { printable } from '../../lib/text.ts';
import type { PreferenceScope, Reply } from '../../model/cards.ts';
import { exampleCommand, permitCommand } from '../../model/replies/card-commands.ts';
import { exampleFlag } from '../../model/replies/example-input.ts';
import { needsAnswer, type Reading, readReply } from '../../model/replies/read-reply.ts';
import { readPreferences } from '../../store/preferences-file.ts';
import { askCard } from '../cards/ask-card.ts';
import { cardHeading } from '../cards/card-entry.ts';
import { explanationText, inline, lines } from '../cards/card-text.ts';
import { type CardOperands, findCard, type OpenCard } from './find-card.ts';
import { readJsonInput } from './json-input.ts';

export interface AllowFlags {
  input?: string;
  option?: string;
  remember?: boolean;
  global?: boolean;
}

export interface DenyFlags {
  message?: string;
  interrupt?: boolean;
}

/** `tandem permit allow` */
export async function allow(operands: CardOperands, flags: AllowFlags): Promise<void> {
  refuseInsideSession('permit allow');
  const open = await findCard(operands, 'allow');
  const remember = scopeToRemember(open, flags);
  const { reply, remarks } = await readApproval(open, flags);
  await send(open, reply.type === 'answers' ? { ...reply, remember } : reply);
  for (const remark of remarks) console.log(printable(remark));
}

/** `tandem permit deny` */
export async function deny(operands: CardOperands, { message, interrupt }: DenyFlags): Promise<void> {
  await send(await findCard(operands, 'deny'), { type: 'refuse', message: message?.trim() || undefined, interrupt });
}

async function send({ session, card }: OpenCard, reply: Reply): Promise<void> {
  const outcome = await replyToCard(session.id, card.id, reply);
  // Whoever named no card should see which one it was. Answers name their questions already.
  console.log(lines(reply.type !== 'answers' && inline(card.title), printable(outcome)));
}

function scopeToRemember({ card }: OpenCard, { remember, global }: AllowFlags): PreferenceScope | undefined {
  if (global && !remember) throw invalidInput('--global says where to remember an answer. Give --remember with it.');
  if (!remember) return undefined;
  if (card.kind !== 'question')
    throw invalidInput(`Only the answer to a question can be remembered, never a ${card.kind}. Leave out --remember.`);
  // A file that cannot take the answer stops the command now, while the card is still open.
  readPreferences();
  return global ? 'global' : 'project';
}

async function readApproval(open: OpenCard, { input, option }: AllowFlags): Promise<Reading> {
  const bare = input === undefined && option === undefined;
  if (bare && needsAnswer(open.card) && process.stdin.isTTY) return { reply: await askHere(open), remarks: [] };
  try {
    return readReply(open.card, { input: input === undefined ? undefined : await readJsonInput(input), option });
  } catch (error) {
    if (!hasCode(error, 'invalid-input')) throw error;
    throw invalidInput(`${messageOf(error)} The card stays open.\nFor example: ${example(open, input !== undefined)}`);
  }
}

function example({ session, card }: OpenCard, withInput: boolean): string {
  const flag = withInput && exampleFlag(card);
  return flag ? `${permitCommand('allow', session.id, card)} ${flag}` : exampleCommand('allow', session.id, card);
}

/** Asks a card on this terminal, until the user answers or gives up, or the card is answered elsewhere. */
async function askHere({ session, card }: OpenCard): Promise<Reply> {
  const asking = new AbortController();
  // On stderr, so that the question shows also where stdout is piped.
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('close', () => asking.abort(invalidInput('No answer was given. The card stays open.')));
  cardOutcome(session.id, card.id, asking.signal).then(
    (outcome) => asking.abort(alreadyAnswered(outcome ?? '')),
    (error: unknown) => asking.abort(error),
  );
  console.error(lines(cardHeading(session, card), card.askedBy ? '' : explanationText(card)));
  try {
    return await askCard(card, {
      ask: (prompt, signal) => terminal.question(prompt, { signal }),
      print: (text) => console.error(text),
      signal: asking.signal,
    });
  } catch (error) {
    throw asking.signal.reason ?? error;
  } finally {
    terminal.close();
  }
}

/** Keeps Claude from answering for the user by accident. It is no security boundary: a variable can be unset. */
export function refuseInsideSession(command: string): void {
  if (!process.env.TANDEM_SESSION) return;
  throw new TandemError(
    'unavailable',
    `"tandem ${command}" speaks for the user, so it does not run inside a Tandem session. ` +
      'The user can run it in a terminal of their own.',
  );
}
