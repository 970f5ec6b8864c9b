import assert from 'node:assert/strict';
import type { Session } from '../support/index.ts';
import { LABELS, TAG, type Turn } from './turn.ts';

type Update = ReturnType<Session['updates']>[number];

/** The model's lines and calls as the editor shows them, without Tandem's own notices. */
export function shown(updates: Update[]) {
  const pieces = updates.map((update) => {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') return update.content.text;
    if (update.sessionUpdate === 'tool_call') return `\n${update.toolCallId}\n`;
    return update.sessionUpdate === 'user_message_chunk' ? '\n' : '';
  });
  const ours = new RegExp(`^(${TAG.source} |toolu_${TAG.source}$)`);
  return pieces
    .join('')
    .split('\n')
    .filter((line) => ours.test(line));
}

export function written({ opening, call, closing }: Turn) {
  return [...opening, ...(call ? [call.id] : []), ...closing];
}

/** A turn that ran to its end shows all that the model wrote, and one that was cut off shows the start of it. */
export function checkText(turn: Turn, updates: Update[]) {
  const [seen, all] = [shown(updates).join('\n'), written(turn).join('\n')];
  assert.equal(seen, turn.completed ? all : all.slice(0, seen.length), 'Text was lost, doubled or reordered');
}

export function checkExplanation(turn: Turn, updatesBeforeCard: Update[]) {
  const seen = shown(updatesBeforeCard).slice(0, turn.opening.length);
  assert.deepEqual(seen, turn.opening, 'The card came before its explanation');
}

export function checkDelivery(turn: Turn, earlier: Turn | undefined) {
  const [delivery, ...repeats] = turn.deliveries;
  assert.equal(repeats.length, 0, 'The prompt reached the model more than once');
  if (!delivery) return assert.ok(!turn.completed, 'The prompt never reached the model');
  // A prompt that was cut off before any reply is still in the conversation, on a line before this one.
  assert.ok(
    `\n${delivery.prompt}`.endsWith(`\n${turn.prompt}`),
    `The prompt arrived as ${delivery.prompt.slice(-300)}`,
  );
  if (earlier) assert.ok(delivery.remembers.has(earlier.tag), `The conversation has lost turn ${earlier.tag}`);
}

/** Claude gets the answer that the user gave or none, and nothing runs that the user did not allow. */
export function checkAnswer(turn: Turn, fileContent: string | undefined) {
  const mayGoAhead = turn.answered || !turn.hasCard;
  assert.ok(mayGoAhead || !turn.completed, 'The turn ended without its card');
  const { actual = '', intended } = effectOf(turn, fileContent);
  const possible = [...(mayGoAhead ? [intended] : []), ...(turn.completed ? [] : [''])];
  assert.ok(possible.includes(actual), `Wrong answer: ${JSON.stringify({ actual, possible, results: turn.results })}`);
}

/** What came of the turn's call, and what the user meant to. The empty string is "nothing". */
function effectOf({ step, results, picked, hasCard }: Turn, fileContent: string | undefined) {
  switch (step.call) {
    case 'question': {
      const told = LABELS.filter((label) => results.some(({ text }) => text.includes(label)));
      return { actual: told.join(), intended: picked };
    }
    case 'plan':
      return { actual: results.some(({ isError }) => !isError) ? 'approved' : '', intended: 'approved' };
    case 'write':
    case 'command':
      return { actual: fileContent, intended: step.allows || !hasCard ? 'ran\n' : '' };
    default:
      return { actual: fileContent, intended: '' };
  }
}
