import type { ModelRequest, ToolResult } from '../../src/testing/index.ts';
import type { CallShape, Step } from './draw/steps.ts';

/** What has happened in one turn, as the user and the model know it. The checks compare Tandem's output with this. */
export interface Turn {
  /** In its prompt, and the start of its passages' labels and its calls' ids. */
  readonly tag: string;
  readonly step: Step;
  readonly prompt: string;
  isDelivered: boolean;
  isDisrupted: boolean;
  /** The response to the prompt: a stop reason, or `error: ` and a message. */
  outcome?: string;
  respondedAt?: number;
}

/** Whom the model answers: the user's prompt, something that Claude took up by itself, or a subagent's task. */
export type Thread = 'prompted' | 'self-started' | 'agent';

export interface Message {
  readonly turn: Turn;
  readonly thread: Thread;
  readonly passages: Passage[];
  readonly calls: Call[];
  readonly request: Pick<ModelRequest, 'receivedAt' | 'endedAt' | 'hungUp'>;
  readonly isFaulted: boolean;
  /** Whether Claude dropped it after its fault and asked again. */
  isDiscarded: boolean;
}

/** A text block. Each of its lines begins with its label. */
export interface Passage {
  readonly label: string;
  readonly text: string;
}

export interface Call {
  readonly id: string;
  readonly shape: CallShape;
  readonly message: Message;
  /** The passage that precedes it in its message. */
  readonly explanation: Passage | undefined;
  readonly mustAsk: boolean;
  /** What the model was told of it, in its own turn or a later one. */
  readonly results: ToolResult[];
  card?: { at: number; saysStillWriting: boolean };
  isAnswered: boolean;
}

/** Whether nothing gave Claude a reason to cut the message short, so that all of it must show and take effect. */
export function isOwed({ turn, thread, request, isFaulted }: Message) {
  if (isFaulted) return false;
  if (!turn.isDisrupted) return true;
  if (thread === 'prompted') return turn.outcome === 'end_turn';
  return thread === 'self-started' && turn.outcome === 'cancelled' && request.receivedAt > (turn.respondedAt ?? 0);
}
