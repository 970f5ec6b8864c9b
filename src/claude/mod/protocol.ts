// What the module inside Claude Code and its host say to each other, over the host's Unix socket.

/**
 * The module posts its reports as lines of JSON, in numbered batches, to `/<link>/<batch>`. It cannot listen, so the host
 * keeps this many of those requests open and answers them with its orders. Their closing shows that the module has gone.
 */
export const HELD_REQUESTS = 3;

/** Claude Code gives up on a mod's request after this. */
export const LONGEST_REQUEST_MS = 600_000;

export interface Measure {
  conversationId: string;
  context: { tokens?: number; window: number };
  cost?: { usd: number };
  rateLimits: { kind: string; percentUsed: number; resetsAt?: string }[];
}

export interface State {
  status: 'busy' | 'waiting' | 'idle';
  waitingFor?: string;
}

export interface ListedCommand {
  name: string;
  description: string;
  source: string;
}

/** `agentId` is set for what a subagent does. */
export type Report = { agentId?: string } & (
  | { type: 'state'; state: State }
  | { type: 'measure'; measure: Measure }
  /** A request to the model begins. */
  | { type: 'step'; stepId: string; effort?: string }
  | { type: 'piece'; kind: 'text' | 'thought'; block: number; text: string; at: number }
  /** The request failed, and is made again. */
  | { type: 'retry' }
  | { type: 'step-end'; usage: unknown }
  /** A row of the conversation that says all that its record will, under that record's `uuid`. */
  | { type: 'row'; uuid: string; role: 'user' | 'assistant'; content: unknown[] }
  /** A row of which only its record says enough. */
  | { type: 'record'; uuid: string; kind: 'result' | 'hook-error' | 'other' }
  /** A call that a person may be asked about. */
  | { type: 'checked'; callId: string; input: unknown }
  | { type: 'turn-end'; reason: 'answer' | 'aborted' | 'refusal' | 'error' }
  | { type: 'rewound' }
  | { type: 'done'; orderId: number; value?: unknown; error?: string }
);

/** What each order takes and gives. */
export interface Orders {
  /** Does nothing. Its answer comes after every report of what happened before it. */
  sync(argument: null): null;
  /** Puts the text into the input box, unless that holds any or lacks the keyboard. */
  fill(text: string): boolean;
  /** Gives Claude Code and its commands this `VISUAL`. */
  setEditor(command: string | null): null;
  stopTask(taskId: string): null;
  /** The few settings in force that limit what Tandem can do. */
  policy(argument: null): Record<string, unknown>;
  /** Drops the prompt with this row id and all after it. False if the model's context has no such prompt. */
  rewind(uuid: string): boolean;
  /** Whether the model's context has the row with this id. */
  remembers(uuid: string): boolean;
  measure(argument: null): Measure;
  describe(argument: null): { model: string; folder: string; measure: Measure; commands: ListedCommand[] };
}

export type Order = {
  [Verb in keyof Orders]: { orderId: number; verb: Verb; argument: Parameters<Orders[Verb]>[0] };
}[keyof Orders];
