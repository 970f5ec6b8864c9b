import {
  apiError,
  type Hold,
  hold,
  loseConnection,
  pause,
  type Reply,
  type Step,
  streamError,
  text,
  thinking,
} from '../../../src/testing/index.ts';
import type { MessageShape, Size } from '../draw/plans.ts';
import type { Call, Message, Passage } from '../record.ts';
import { passageFor } from '../words.ts';
import { mustAsk, toolUseFor } from './calls.ts';

/** Long enough for Claude to have shown the text so far. */
const BEFORE_FAULT_MS = 100;

export interface Occasion {
  /** The working folder. */
  folder: string;
  /** Gives a name that nothing else in the session has. */
  name(letter: string): string;
  /** Resolves when the call may go out. */
  beforeCall(call: Call): Promise<unknown>;
  /** Where the round's plan holds the stream. */
  gate: Hold;
}

/** Fills a shape with words and calls, records them in the message, and gives the model's reply. */
export function compose(shape: MessageShape, message: Message, { folder, name, beforeCall, gate }: Occasion): Reply {
  if (shape.fault === 'refused request') return apiError(400, 'The soak refuses this request.');
  const { round, isAgents } = message;
  const holdsAt = isAgents ? undefined : round.plan.holdsAt;
  const named = (letter: string, prefix = '') => {
    message.order.push(prefix + name(letter));
    return message.order.at(-1) ?? '';
  };
  const fault = shape.fault && (shape.fault === 'overload' ? streamError() : loseConnection());
  const streamed = (size: Size, isLastBlock: boolean) => {
    const passage = passageFor(named(isAgents ? 'a' : 'p'), size);
    message.passages.push(passage);
    // An agent's text goes out whole, as only its label tells it from the main conversation's.
    const deltas = isAgents ? [passage.text] : deltasOf(passage, shape.deltaLength);
    return text([...deltas, ...(fault && isLastBlock ? [pause(BEFORE_FAULT_MS), fault] : [])]);
  };

  const steps: Step[] = holdsAt === 'request' ? [gate] : [];
  if (shape.thinks) steps.push(thinking(`Thinking of ${named('h')}.`));
  if (shape.text) steps.push(streamed(shape.text, shape.calls.length === 0));
  for (const callShape of shape.calls) {
    const call: Call = {
      id: named('c', 'toolu_'),
      shape: callShape,
      message,
      explanation: message.passages[0],
      mustAsk: mustAsk(callShape, round.plan.mode),
      results: [],
    };
    message.calls.push(call);
    steps.push({ ...hold(), enter: () => beforeCall(call) }, toolUseFor(call, folder), pause(callShape.pauseMs));
  }
  if (shape.textAfter) steps.push(streamed(shape.textAfter, true));
  if (fault) steps.push(fault);
  else if (holdsAt === 'last message' && shape.calls.length === 0) steps.push(gate);
  return steps;
}

/** The first delta has the whole label, as a piece of one could not be told from other words. */
function deltasOf({ label, text }: Passage, length: number) {
  return [label, ...(text.slice(label.length).match(new RegExp(`.{1,${length}}`, 'gs')) ?? [])];
}
