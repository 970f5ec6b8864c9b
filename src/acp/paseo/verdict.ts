import type { PermissionOption } from '@agentclientprotocol/sdk/unstable';
import { messageOf } from '../../lib/errors.ts';
import type { Card, Reply } from '../../model/cards.ts';
import { answerText, describeAnswers } from '../../model/questions.ts';
import { exampleFlag } from '../../model/replies/example-input.ts';
import { readReply } from '../../model/replies/read-reply.ts';
import type { Press, Verdict } from '../cards/buttons.ts';
import type { Resolution } from './wire.ts';

/** What is known of an answer beyond its ACP reply. Paseo broadcasts nothing about a card that it accepts itself. */
export type Broadcast = Resolution | 'auto-accepted' | 'missed';

export type Outcome =
  | { type: 'settled'; press: Press; remarks: string[] }
  /** The card is to be raised again. `guarded` puts the harmless button first, whatever the state of the link. */
  | { type: 'again'; reason: string; guarded: boolean };

/** Stands first on an approval whenever an edit could go unseen, as that is the button which the command line presses. */
export const NOT_YET: PermissionOption = { optionId: 'not-yet', name: 'Not yet', kind: 'allow_once' };

export function isApproval({ kind }: Card): boolean {
  return kind === 'permission' || kind === 'plan';
}

/** Whether `paseo permit allow` or `deny` may be behind this press: each sends the first option of its kind. */
export function mayBeCommand(pressed: PermissionOption, options: PermissionOption[]): boolean {
  const commandKind = pressed.kind === 'allow_once' || pressed.kind === 'reject_once';
  return commandKind && pressed === options.find(({ kind }) => kind === pressed.kind);
}

/** The press means what its button says. */
export function asPressed({ optionId }: PermissionOption): Verdict<Outcome> {
  return { result: { type: 'settled', press: { optionId }, remarks: [] } };
}

/** What a press that may be a command comes to. */
export function judge(
  card: Card,
  pressed: PermissionOption,
  broadcast: Broadcast,
  isFirstRound: boolean,
): Verdict<Outcome> {
  const { updatedInput, message, selectedActionId }: Resolution = typeof broadcast === 'string' ? {} : broadcast;
  if (pressed.kind === 'reject_once') {
    // The app puts words of its own in the message.
    if (selectedActionId || !message?.trim()) return asPressed(pressed);
    const press: Press = { reply: { type: 'refuse', message } };
    return { result: { type: 'settled', press, remarks: [] }, caption: `Refused: ${message}` };
  }
  if (updatedInput !== undefined && updatedInput !== null) return judgeInput(card, updatedInput);
  // Only once, so that a script which allows everything ends the turn as it does in any other client.
  if (card.kind === 'dialog' && isFirstRound && typeof broadcast !== 'string' && !selectedActionId)
    return again('A bare "allow" picks none of these options. Name one with --input.', false);
  if (pressed === NOT_YET) return again('Nothing was approved.', broadcast === 'missed');
  if (broadcast === 'missed' && isApproval(card))
    return again('Paseo did not say whether your approval came with an edit, so nothing was approved.', true);
  return asPressed(pressed);
}

function judgeInput(card: Card, input: unknown): Verdict<Outcome> {
  try {
    const { reply, remarks } = readReply(card, { input });
    return { result: { type: 'settled', press: { reply }, remarks }, caption: captionOf(card, reply, input) };
  } catch (error) {
    const example = exampleFlag(card);
    return again(`Your --input was not used. ${messageOf(error)}${example ? `\nFor example: ${example}` : ''}`, false);
  }
}

function captionOf(card: Card, reply: Reply, input: unknown): string {
  if (card.kind === 'question' && reply.type === 'answers') {
    const [only, second] = reply.answers;
    return only && !second ? answerText(only) : describeAnswers(card.questions, reply.answers).join('; ');
  }
  const option = reply.type === 'option' && !reply.input && card.options.find(({ id }) => id === reply.optionId);
  return option ? option.label : `Allowed with this input: ${JSON.stringify(input)}`;
}

function again(reason: string, guarded: boolean): Verdict<Outcome> {
  return { result: { type: 'again', reason, guarded }, caption: 'Still open' };
}
