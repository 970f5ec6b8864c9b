import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { type Call, isOwed, type Message } from '../record.ts';
import { FILLER, LABEL } from '../words.ts';
import { check, difference } from './fault.ts';

const SAYS_DISCARDED = /discard/i;
const CALL_LINE = 'call:';
/** From a label up to the next one that differs. */
const PASSAGE = new RegExp(`(${LABEL.source})(?:\\1|(?!${LABEL.source}).)*`, 'gs');

/** The conversation as an editor draws it, with a line for each call and each notice. */
export function shownLines(updates: SessionUpdate[]) {
  return updates.map(drawn).join('').split('\n');
}

function drawn(update: SessionUpdate) {
  switch (update.sessionUpdate) {
    case 'agent_message_chunk':
      return update.content.type === 'text' ? update.content.text : '';
    case 'tool_call':
      return `\n${CALL_LINE}${update.toolCallId}\n`;
    case 'notice':
      return `\n${update.title} ${update.description ?? ''}\n`;
    case 'user_message_chunk':
    case 'agent_thought_chunk':
      return '\n';
    default:
      return '';
  }
}

/** The model's text among those lines, without Tandem's own words. */
export function shownPassages(lines: string[]) {
  const words = lines.filter((line) => line.search(LABEL) === 0 || FILLER.test(line)).join('\n');
  return [...words.matchAll(PASSAGE)].map(([text, label = '']) => ({ label, text: text.replace(/\n$/, '') }));
}

/**
 * Each character shows once and in order. A message that is due shows whole. Of any other the start may show, and then
 * nothing that came after it in the same answer.
 */
export function checkText(messages: Message[], lines: string[], isDue: (message: Message) => boolean) {
  const said = messages.filter(({ thread }) => thread !== 'agent');
  const shown = shownPassages(lines);
  const labels = shown.map(({ label }) => label);
  const written = said.flatMap((message) => message.passages.map((passage) => ({ ...passage, message })));
  const inOrder = written.map(({ label }) => label).filter((label) => labels.includes(label));
  const [seenOrder, rightOrder] = [labels.join(' '), inOrder.join(' ')];
  check(seenOrder === rightOrder, 'text', () => `doubled or reordered ${difference(seenOrder, rightOrder)}`);

  for (const [index, { label, text, message }] of written.entries()) {
    const seen = shown[labels.indexOf(label)]?.text ?? '';
    const goesOn = written
      .slice(index + 1)
      .some((later) => isSameAnswer(later.message, message) && labels.includes(later.label));
    const isRight = isDue(message) || (goesOn && !message.isFaulted) ? seen === text : text.startsWith(seen);
    check(isRight, 'text', () => `${label} shows ${difference(seen, text)}`);
    if (message.isDiscarded && seen) checkDiscardIsNamed(message, lines);
  }
  for (const message of said) for (const call of message.calls) checkCall(call, lines, isDue(message));
}

/** What the model wrote before a call is on show before the call's card. */
export function checkTextBefore(call: Call, messages: Message[], linesBeforeCard: string[]) {
  const { message, explanation, card } = call;
  const earlier = messages.slice(0, messages.indexOf(message)).filter((other) => isSameAnswer(other, message));
  const due = earlier.filter(({ isFaulted }) => !isFaulted).flatMap(({ passages }) => passages);
  if (explanation && !card?.saysStillWriting) due.push(explanation);
  const shown = shownPassages(linesBeforeCard);
  for (const { label, text } of due) {
    const seen = shown.find((passage) => passage.label === label)?.text ?? '';
    check(seen === text, 'card before its text', () => `${call.id} came with ${label} ${difference(seen, text)}`);
  }
}

/** An agent's text is not in the conversation, so its card carries the end of what it has written by then. */
export function checkAgentText({ id, explanation, message, card }: Call, cardText: string) {
  if (!explanation || card?.saysStillWriting) return;
  const endings = message.passages.map(({ text }) => text.slice(text.lastIndexOf('\n') + 1).slice(-40));
  check(
    endings.some((ending) => cardText.includes(ending)),
    'card before its text',
    `${id} lacks its agent's words`,
  );
}

function checkDiscardIsNamed({ passages }: Message, lines: string[]) {
  const last = lines.findLastIndex((line) => passages.some(({ label }) => line.includes(label)));
  const after = lines.slice(last + 1);
  // A turn that is cut off before its retry has no answer for the text to pass for.
  const turn = passages[0]?.label.match(/^t\d+p/)?.[0] ?? '';
  const retry = after.findIndex((line) => line.search(LABEL) === 0 && line.startsWith(turn));
  const isNamed = after.slice(0, retry).some((line) => SAYS_DISCARDED.test(line));
  check(retry < 0 || isNamed, 'text', `${passages[0]?.label} was discarded, and reads as part of the answer`);
}

function checkCall({ id, explanation, message }: Call, lines: string[], isDue: boolean) {
  // In an editor with buttons, a question's card stands for its call.
  const line = lines.includes(CALL_LINE + id) ? CALL_LINE + id : `${CALL_LINE}${id}-questions`;
  const [at, again] = [lines.indexOf(line), lines.lastIndexOf(line)];
  check(at === again, 'text', `the call ${id} shows twice`);
  check(at >= 0 || !isDue, 'text', `the call ${id} does not show`);
  if (!explanation || !isOwed(message) || message.calls.some(({ card }) => card?.saysStillWriting)) return;
  const isLate = at >= 0 && lines.slice(at).some((line) => line.includes(explanation.label));
  check(!isLate, 'text', `the call ${id} shows before its text`);
}

function isSameAnswer(one: Message, other: Message) {
  return one.turn === other.turn && one.thread === other.thread;
}
