import type { ModelRequest, ToolResult } from '../../src/testing/index.ts';
import type { CallShape, Disruption, Plan, PromptShape } from './draw/plans.ts';

/** What has happened in one round, as the writers and the model know it. The checks hold Tandem's viewers to this. */
export interface Round {
  /** In each tag, label and call id of the round. */
  readonly number: number;
  readonly plan: Plan;
  readonly prompts: Prompt[];
  readonly messages: Message[];
  disruptedBy?: Disruption;
}

export interface Prompt {
  readonly tag: string;
  readonly text: string;
  readonly shape: PromptShape;
  readonly round: Round;
  isSent: boolean;
  /** Whether any request has had it. */
  hasArrived: boolean;
  /** Whether the newest request has it. Claude forgets a prompt that is cancelled before any output. */
  isKept: boolean;
  /** What its writer was told: a stop reason, `sent`, or `error: ` and a message. */
  outcome?: string;
  /** Whether it is a draft, or was certainly in Claude's queue when a cancel came. */
  belongsInBox?: boolean;
  /** Whether the terminal's box had it when its round was over. */
  isInBox?: boolean;
}

export interface Message {
  readonly round: Round;
  readonly isAgents: boolean;
  /** The tags of the prompts that its request brought, and then the labels and ids of its own blocks. */
  readonly order: string[];
  readonly passages: Passage[];
  readonly calls: Call[];
  readonly request: Pick<ModelRequest, 'receivedAt' | 'endedAt' | 'hungUp' | 'sent'>;
  readonly isFaulted: boolean;
  /** Whether a later request had all of it. */
  isKept: boolean;
  /** Whether Claude dropped it after its fault and asked again. */
  isDiscarded: boolean;
}

/** A text block. Each of its lines begins with its label. */
export interface Passage {
  readonly label: string;
  readonly text: string;
}

export type Answer = Pick<CallShape, 'allows' | 'pick'>;

export interface Call {
  readonly id: string;
  readonly shape: CallShape;
  readonly message: Message;
  /** The passage that precedes it in its message. */
  readonly explanation: Passage | undefined;
  readonly mustAsk: boolean;
  /** What the model was told of it, in its own turn or a later one. */
  readonly results: ToolResult[];
  sentAt?: number;
  card?: { at: number; saysStillWriting: boolean };
  /** The answer that counts. */
  answer?: Answer;
  isRunning?: boolean;
}

/** One thing that a viewer shows. `text` is the model's own, and all of Tandem's words are a `notice`. */
export interface Item {
  type: 'user' | 'text' | 'thought' | 'call' | 'notice' | 'returned';
  text: string;
}

export interface View {
  name: 'the editor' | 'log --follow' | 'log' | 'the loaded session';
  items: Item[];
}

export const isReplay = ({ name }: View) => name === 'log' || name === 'the loaded session';

export const wasKilled = ({ disruptedBy }: Round) => !!disruptedBy?.startsWith('kill');

export const hadFault = ({ messages }: Round) => messages.some(({ isFaulted }) => isFaulted);

export const callsOf = ({ messages }: Round) => messages.flatMap(({ calls }) => calls);

export const mainMessages = ({ messages }: Round) => messages.filter(({ isAgents }) => !isAgents);
