// How a card, a message or a turn ended, and the one place that puts it into words.

import type { Failure } from '../lib/errors.ts';
import { oneLine } from '../lib/text.ts';
import { isLost, type LossReason, type LostMessage, type Message } from './messages.ts';
import { type Answer, describeAnswers, plainlyQuoted } from './questions.ts';

/** Enough of a message for its writer to know it again. */
const QUOTED_MESSAGE_LENGTH = 300;

export type StopReason = 'end_turn' | 'cancelled' | 'refusal' | 'max_tokens';

export type TurnOutcome = { stopReason: StopReason } | { error: Failure };

export const END_TURN: TurnOutcome = { stopReason: 'end_turn' };
export const CANCELLED: TurnOutcome = { stopReason: 'cancelled' };

export const REWOUND = 'The conversation was rewound.';

/** `not-in-context`: the prompt was compacted, cleared or rewound since. */
export type RewindOutcome = 'rewound' | 'busy' | 'background-work' | 'not-in-context';

/** What a card was answered with. */
export type Verdict =
  | { type: 'answered'; questions: { question: string }[]; answers: Answer[] }
  | { type: 'chose'; label: string; isEdited?: boolean }
  | { type: 'allowed' }
  | { type: 'refused'; message?: string }
  | { type: 'form-sent' }
  | { type: 'asks-in-text' }
  | { type: 'left-unanswered' };

export type CardOutcome =
  /** Without `by`, the answer was given on the card. `claude` is a hook, a mod or a rule of the user's. */
  | (Verdict & { by?: 'terminal' | 'claude' })
  | { type: 'timed-out'; seconds: number; hadPicks: boolean }
  | { type: 'cancelled' }
  | { type: 'claude-ended' }
  | { type: 'moved-to-terminal' }
  /** Claude stopped waiting, and did not say why. */
  | { type: 'dropped' }
  /** A reply was taken, and could not be given to Claude. */
  | { type: 'failed'; error: Failure };

/** What a session is in the middle of. `about` is the prompt, the card's question, or the background work. */
export interface Activity {
  type: 'working' | 'asking' | 'pending';
  about: string;
}

/** How a session's last turn ended, and those of its messages that Claude did not get. */
export interface LastTurn {
  outcome: TurnOutcome;
  unsent: LostMessage[];
}

const STOP_WORDS: Record<Exclude<StopReason, 'end_turn'>, string> = {
  cancelled: 'Cancelled.',
  refusal: 'The model refused to go on.',
  max_tokens: 'The reply was cut off at the token limit.',
};

export function isCancelled(outcome: TurnOutcome): boolean {
  return 'stopReason' in outcome && outcome.stopReason === 'cancelled';
}

/** Whether Claude was stopped in mid-work. */
export function wasCutShort(outcome: TurnOutcome): boolean {
  return 'error' in outcome || isCancelled(outcome);
}

/** Why a turn did not finish, if it did not. */
export function problemOf(outcome: TurnOutcome): string | undefined {
  if ('error' in outcome) return outcome.error.message;
  return outcome.stopReason === 'end_turn' ? undefined : STOP_WORDS[outcome.stopReason];
}

/** To Claude, a prompt that was blocked is a turn like any other. */
export function problemOfTurn(turn: LastTurn | undefined): string | undefined {
  const [lost] = turn?.unsent ?? [];
  return turn && (problemOf(turn.outcome) ?? (lost && describeLoss(lost)));
}

export function describeActivity({ type, about }: Activity): string {
  const doing = { working: 'working on', asking: 'asking', pending: 'waiting for' }[type];
  return about ? `${doing} "${about}"` : 'working';
}

/** For a session that nobody ended: its host died, or the machine was shut down. */
export function cutOff(activity: Activity): Failure {
  const message = `The session was cut off while ${describeActivity(activity)}. Send a message to go on with the conversation.`;
  return { code: 'host-lost', message };
}

export function describeCardOutcome(outcome: CardOutcome): string {
  switch (outcome.type) {
    case 'timed-out': {
      const { seconds, hadPicks } = outcome;
      const waited = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} minutes`;
      return `The question timed out after ${waited}, and Claude went on ${hadPicks ? 'with what had been picked so far' : 'without an answer'}.`;
    }
    case 'cancelled':
      return 'The turn was cancelled.';
    case 'claude-ended':
      return 'Claude Code has ended.';
    case 'moved-to-terminal':
      return "It has moved to Claude's own form in the terminal.";
    case 'dropped':
      return 'Claude no longer waits for this.';
    case 'failed':
      return outcome.error.message;
    default: {
      const where = {
        terminal: "It was answered in Claude's own dialog. ",
        claude: 'A hook or a rule in Claude Code has settled it. ',
      };
      return `${outcome.by ? where[outcome.by] : ''}${describeVerdict(outcome)}`;
    }
  }
}

/** A lost message's fate, for its sender, who needs no quote. */
export function describeLoss({ state, setback }: LostMessage): string {
  const lead =
    state === 'returned'
      ? 'The message was not sent.'
      : 'The message may not have reached Claude, so look at the conversation before you send it again.';
  return `${lead} ${describeSetback(setback)}`;
}

/** A lost message's fate with a quote of it, for a viewer that did not send it. */
function describeLostMessage(message: LostMessage): string {
  return `${describeLoss(message)}\nIt read: ${oneLine(message.text, QUOTED_MESSAGE_LENGTH)}`;
}

/** A lost message as one line of a list. */
export function describeUnsent({ state, text }: LostMessage): string {
  return `${state === 'returned' ? 'Not sent' : 'Perhaps not sent'}: ${oneLine(text, QUOTED_MESSAGE_LENGTH)}`;
}

/** What any viewer says of a message, which is nothing unless it is lost and its text is known. */
export function warningOf(message: Message): string | undefined {
  return isLost(message) && message.text ? describeLostMessage(message) : undefined;
}

/** A message that was on its way when its host died. */
export function lostWithHost(message: Message): LostMessage {
  const error: Failure = { code: 'host-lost', message: "The session's host process died." };
  return { ...message, state: message.state === 'queued' ? 'returned' : 'unknown', setback: { type: 'failed', error } };
}

function describeSetback(setback: LossReason): string {
  if (setback.type === 'cancelled') return 'Stopped before Claude took it up.';
  if (setback.type === 'passed-over') return 'Claude Code did not take it.';
  return setback.type === 'rejected' ? oneLine(setback.words, QUOTED_MESSAGE_LENGTH) : setback.error.message;
}

function describeVerdict(verdict: Verdict): string {
  switch (verdict.type) {
    case 'answered': {
      const answers = describeAnswers(verdict.questions, verdict.answers, plainlyQuoted);
      return answers.length > 0 ? `Answered: ${answers.join('; ')}.` : 'Skipped.';
    }
    case 'chose':
      return `Chose ${plainlyQuoted(verdict.label)}${verdict.isEdited ? ', with edited input' : ''}.`;
    case 'allowed':
      return 'Allowed.';
    case 'refused':
      return verdict.message ? `Refused, with the message "${verdict.message}".` : 'Refused.';
    case 'form-sent':
      return 'The form was sent.';
    case 'asks-in-text':
      return 'Claude will ask in plain text.';
    case 'left-unanswered':
      return 'Left unanswered.';
  }
}
