import type { ModelRequest } from '../../../src/testing/index.ts';
import { hadFault, isReplay, type Prompt, type View, wasKilled } from '../record.ts';
import { check, difference } from './fault.ts';

/** What Claude puts around a message that joins a running turn, and around a long paste. */
const MID_TURN = /while you were working:\n(.*?)\n\nThis is how Claude Code surfaces/gs;
const PASTE = /\n*<\/?pasted_content id="\w+">\n*|(?<= )\n\n/g;

const about = ({ tag, shape }: Prompt) => `${tag} (${shape.writer}${shape.isBlocked ? ', blocked' : ''})`;

/** The texts among a request's blocks, one for each message in them. */
export function inputsOf(blocks: ModelRequest['blocks']): string[] {
  return blocks.flatMap(({ text, content }) => {
    if (typeof content === 'object') return inputsOf(content);
    const whole = text ?? content ?? '';
    const joined = [...whole.matchAll(MID_TURN)].map(([, message = '']) => message);
    return joined.length > 0 ? joined : whole;
  });
}

/** A prompt arrives as it was written, with nothing of anybody else's, and only if it was sent and not blocked. */
export function checkArrival(prompt: Prompt, inputs: string[]) {
  const { tag, text, shape, isSent } = prompt;
  const arrived = plain(inputs.find((input) => input.includes(tag)) ?? '');
  check(isSent && !shape.isBlocked, 'prompt', `${about(prompt)} was not for the model, which got "${arrived}"`);
  check(arrived === text, 'prompt', () => `${about(prompt)} arrived ${difference(arrived, text)}`);
}

/** The model's conversation has no prompt twice, and has lost none of an undisturbed round. */
export function checkConversation(prompts: Prompt[], tags: string[]) {
  for (const prompt of prompts) {
    const times = tags.filter((tag) => tag === prompt.tag).length;
    check(times <= 1, 'prompt', `${about(prompt)} is in the conversation ${times} times`);
    const mayBeGone = !prompt.hasArrived || prompt.round.disruptedBy;
    check(times === 1 || mayBeGone, 'prompt', `the conversation has lost ${about(prompt)}`);
  }
}

/** A viewer shows a prompt once if Claude has it. Live, it may show one that Claude then forgot, if it says so. */
export function checkShown(prompt: Prompt, view: View) {
  const { tag, text, shape, round, isKept } = prompt;
  const shown = view.items.filter((item) => item.type === 'user' && item.text.includes(tag));
  const isOwn = view.name === 'the editor' && (shape.writer === 'editor' || shape.writer === 'steering');
  const mayBeMissed = wasKilled(round) && !isReplay(view);
  const isTakenBack = !isReplay(view) && !shape.isBlocked && (mayBeMissed || names(view, tag));
  const least = isKept && !isOwn && !mayBeMissed ? 1 : 0;
  const most = (isKept || isTakenBack) && !(isOwn && shape.writer === 'editor') ? 1 : 0;
  const fact = `Claude ${isKept ? 'has it' : prompt.hasArrived ? 'has forgotten it' : 'never took it'}`;
  const times = shown.length;
  check(
    times >= least && times <= most,
    'shown prompt',
    `${view.name} shows ${about(prompt)} ${times} times, and ${fact}`,
  );
  const seen = plain(shown[0]?.text ?? text);
  check(seen === text, 'shown prompt', () => `${view.name} shows ${about(prompt)} ${difference(seen, text)}`);
  const isReturned = view.items.some((item) => item.type === 'returned' && item.text.includes(tag));
  check(!isReturned || !isKept, 'false report', `${view.name} says that ${about(prompt)} was returned, and ${fact}`);
}

/** A prompt that Claude does not have had a reason, and somebody was given it back. */
export function checkNotLost(prompt: Prompt, views: View[]) {
  const { tag, shape, round, outcome, isSent, isKept, isInBox } = prompt;
  if (!isSent || isKept || wasAnsweredBeforeKill(prompt)) return;
  check(shape.isBlocked || round.disruptedBy, 'prompt', `${about(prompt)} never reached the model`);
  // Claude's own screen quotes what a hook has blocked.
  const isWriterTold = shape.writer === 'person' ? shape.isBlocked : /^(error|cancelled)/.test(outcome ?? '');
  const isAccounted = isWriterTold || isInBox || views.some((view) => names(view, tag));
  check(isAccounted, 'shown prompt', `${about(prompt)} is gone after ${round.disruptedBy ?? 'its hook'}, unmentioned`);
}

/** The terminal's box holds only the person's words: it has their draft, and what a cancel took out of the queue. */
export function checkBox(prompts: Prompt[], box: string) {
  for (const prompt of prompts) {
    const { shape, round, isInBox, isKept, belongsInBox } = prompt;
    const isPersons = shape.writer === 'person' || shape.writer === 'draft';
    // After Esc it is Claude that puts a prompt back, and the person who asked for that.
    const mayBeThere = !isKept && (isPersons || round.disruptedBy === 'Esc');
    check(!isInBox || mayBeThere, 'box', `${about(prompt)} was left in the terminal's box: ${box}`);
    check(isInBox || !belongsInBox, 'box', `${about(prompt)} belongs in the box, which has: ${box}`);
  }
}

/** A writer hears that all went well unless something was done to its round, and then hears what. */
export function checkOutcome(prompt: Prompt) {
  const { shape, round, outcome, isKept } = prompt;
  if (!outcome) return;
  const mayFail =
    shape.isBlocked || hadFault(round) || wasKilled(round) || (round.disruptedBy && shape.writer !== 'editor');
  const isRight = outcome.startsWith('error: ')
    ? mayFail
    : ['end_turn', 'sent'].includes(outcome) || (outcome === 'cancelled' ? round.disruptedBy : shape.isBlocked);
  check(isRight, 'wrong end', `${about(prompt)} ended with ${outcome}`);
  check(
    isKept || shape.isBlocked || wasAnsweredBeforeKill(prompt) || outcome !== 'end_turn',
    'false report',
    `${about(prompt)} ended well, untaken`,
  );
  check(!isKept || !/not sent/.test(outcome), 'false report', `${about(prompt)} arrived after ${outcome}`);
}

/** A kill can come between the end of a turn and its record, and nobody can know that Claude has lost it. */
function wasAnsweredBeforeKill({ tag, round }: Prompt) {
  return wasKilled(round) && round.messages.some(({ order, request }) => order.includes(tag) && request.endedAt);
}

function names({ items }: View, tag: string) {
  return items.some(({ type, text }) => (type === 'notice' || type === 'returned') && text.includes(tag));
}

/** Claude takes a lone slash for a word only behind a space, and ends a text with a newline where another follows. */
function plain(text: string) {
  return text.replace(PASTE, '').trim();
}
