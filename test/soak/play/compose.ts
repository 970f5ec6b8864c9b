import {
  apiError,
  type Hold,
  loseConnection,
  type ModelRequest,
  pause,
  type Reply,
  type Step as ReplyStep,
  streamError,
  text,
  thinking,
} from '../../../src/testing/index.ts';
import type { MessageShape, Size } from '../draw/steps.ts';
import type { Call, Message, Passage, Thread, Turn } from '../record.ts';
import { passageFor } from '../words.ts';
import { mustAsk, toolUseFor } from './calls.ts';

/** Long enough for Claude to have shown the text so far. */
const BEFORE_FAULT_MS = 100;

export interface Occasion {
  turn: Turn;
  thread: Thread;
  request: ModelRequest;
  /** The working folder. */
  folder: string;
  /** Gives a number that no other passage or call of the session has. */
  nextNumber(): number;
  /** Keeps a message that has no call open. */
  ending?: Hold;
}

/** Fills a shape with words and calls. Gives the model's reply, and the record of it. */
export function compose(shape: MessageShape, occasion: Occasion): { message: Message; reply: Reply } {
  const { turn, thread, request, folder, nextNumber, ending } = occasion;
  const isFaulted = !!shape.fault;
  const message: Message = { turn, thread, request, passages: [], calls: [], isFaulted, isDiscarded: false };
  if (shape.fault === 'refused request') return { message, reply: apiError(400, 'The soak refuses this request.') };

  const name = (kind: 'p' | 'c') => turn.tag.replace('z', `${kind}${nextNumber()}z`);
  const fault = shape.fault && (shape.fault === 'overload' ? streamError() : loseConnection());
  const streamed = (size: Size, isLastBlock: boolean) => {
    const passage = passageFor(name('p'), size);
    message.passages.push(passage);
    return text([
      ...deltasOf(passage, shape.deltaLength),
      ...(fault && isLastBlock ? [pause(BEFORE_FAULT_MS), fault] : []),
    ]);
  };

  const steps: ReplyStep[] = shape.thinks ? [thinking('Let me think.')] : [];
  if (shape.text) steps.push(streamed(shape.text, shape.calls.length === 0));
  for (const callShape of shape.calls) {
    const call: Call = {
      id: `toolu_${name('c')}`,
      shape: callShape,
      message,
      explanation: message.passages[0],
      mustAsk: mustAsk(callShape.kind, turn.step.mode),
      results: [],
      isAnswered: false,
    };
    message.calls.push(call);
    steps.push(toolUseFor(call, folder), pause(callShape.pauseMs));
  }
  if (shape.textAfter) steps.push(streamed(shape.textAfter, true));
  if (fault) steps.push(fault);
  else if (ending && shape.calls.length === 0) steps.push(ending);
  return { message, reply: steps };
}

/** The first delta has the whole label, as a piece of one could not be told from other words. */
function deltasOf({ label, text }: Passage, length: number) {
  return [label, ...(text.slice(label.length).match(new RegExp(`.{1,${length}}`, 'gs')) ?? [])];
}
