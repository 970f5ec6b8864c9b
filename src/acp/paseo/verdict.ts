import type { PermissionOption } from '@agentclientprotocol/sdk';
import { messageOf } from '../../lib/errors.ts';
import { codeBlock } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import { describeAnswers } from '../../model/questions.ts';
import { exampleFlag } from '../../model/replies/example-input.ts';
import { readReply } from '../../model/replies/read-reply.ts';
import type { Press, Verdict } from '../cards/buttons.ts';
import { plainText } from '../updates/content.ts';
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
export function asPressed({ optionId, name }: PermissionOption): Verdict<Outcome> {
  return { result: { type: 'settled', press: { optionId }, remarks: [] }, caption: name };
}

/** What a press that may be a command comes to. */
export function judge(card: Card, pressed: PermissionOption, broadcast: Broadcast): Verdict<Outcome> {
  const { updatedInput, message, selectedActionId }: Resolution = typeof broadcast === 'string' ? {} : broadcast;
  if (pressed.kind === 'reject_once') {
    // The app puts words of its own in the message.
    if (selectedActionId || !message?.trim()) return asPressed(pressed);
    const press: Press = { reply: { type: 'refuse', message } };
    return { result: { type: 'settled', press, remarks: [] }, caption: `Refused: ${plainText(message)}` };
  }
  if (updatedInput !== undefined && updatedInput !== null) return judgeInput(card, updatedInput);
  if (pressed === NOT_YET) return again('Nothing was approved.', broadcast === 'missed');
  if (broadcast === 'missed' && isApproval(card))
    return again('Paseo did not say whether your approval came with an edit, so nothing was approved.', true);
  return asPressed(pressed);
}

function judgeInput(card: Card, input: unknown): Verdict<Outcome> {
  try {
    const { reply, remarks } = readReply(card, { input });
    const caption =
      card.kind === 'question' && reply.type === 'answers'
        ? plainText(describeAnswers(card.questions, reply.answers).join('\n'))
        : `Allowed with this input:\n\n${codeBlock(JSON.stringify(input, null, 2), 'json')}`;
    return { result: { type: 'settled', press: { reply }, remarks }, caption };
  } catch (error) {
    const example = exampleFlag(card);
    return again(`Your --input was not used. ${messageOf(error)}${example ? `\nFor example: ${example}` : ''}`, false);
  }
}

function again(reason: string, guarded: boolean): Verdict<Outcome> {
  return { result: { type: 'again', reason, guarded }, caption: 'Still open' };
}
