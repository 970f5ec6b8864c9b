import { randomBytes } from 'node:crypto';
import type { ModelRequest } from './request.ts';

/** Decides what the model answers to each request. */
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** A list of steps is short for `message(steps)`. */
export type Reply = readonly Step[] | Message | ApiError;

export type Step = Text | Thinking | ToolUse | Wait | Fault;
export type Wait = Hold | Pause;
/** Ends a stream before its message has. */
export type Fault = LostConnection | StreamError;

export interface Text {
  readonly type: 'text';
  /** Each string goes out as one delta. */
  readonly pieces: readonly (string | Wait | Fault)[];
}

export interface Thinking {
  readonly type: 'thinking';
  readonly thinking: string;
  /** Its deltas, if it has more than one. */
  readonly pieces?: readonly (string | Wait)[];
}

export interface ToolUse {
  readonly type: 'tool_use';
  readonly id: string;
  readonly name: string;
  readonly input: object;
  readonly flagged: boolean;
}

export interface Pause {
  readonly type: 'pause';
  readonly ms: number;
}

export interface LostConnection {
  readonly type: 'lost-connection';
}

export interface StreamError {
  readonly type: 'stream-error';
  readonly errorType: string;
  readonly message: string;
}

export interface Hold {
  readonly type: 'hold';
  /** Resolves once everything before this step has been sent. */
  readonly reached: Promise<void>;
  /** Lets the stream go on. */
  release(): void;
  /** Called by the model when the stream gets here. */
  enter(): Promise<unknown>;
}

export interface Usage {
  readonly input_tokens?: number;
  readonly output_tokens?: number;
  readonly cache_read_input_tokens?: number;
  readonly cache_creation_input_tokens?: number;
}

export interface MessageOptions {
  /** By default `tool_use` if the message calls a tool, and otherwise `end_turn`. */
  readonly stopReason?: 'end_turn' | 'tool_use' | 'max_tokens' | 'refusal' | (string & {});
  readonly usage?: Usage;
  /** `false` leaves out Auto mode's verdicts, as a gateway that does not know them would. */
  readonly verdicts?: boolean;
  /** Response headers, such as those of `usageHeaders`. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface Message extends MessageOptions {
  readonly type: 'message';
  readonly steps: readonly Step[];
}

export interface ApiError {
  readonly type: 'error';
  readonly status: number;
  readonly errorType: string;
  readonly message: string;
  readonly headers: Readonly<Record<string, string>>;
}

/**
 * A text block. A string is streamed a line at a time, `gapMs` apart. A list gives the exact deltas, and may have a
 * `hold`, a `pause` or a fault between them.
 */
export function text(content: string | Text['pieces'], { gapMs }: { gapMs?: number } = {}): Text {
  const pieces = typeof content === 'string' ? content.split(/(?<=\n)/) : content;
  if (!gapMs) return { type: 'text', pieces };
  return { type: 'text', pieces: pieces.flatMap((piece, index) => (index === 0 ? [piece] : [pause(gapMs), piece])) };
}

/** A thinking block. A list gives the exact deltas, and may have a `hold` or a `pause` between them. */
export function thinking(content: string | readonly (string | Wait)[]): Thinking {
  if (typeof content === 'string') return { type: 'thinking', thinking: content };
  return { type: 'thinking', thinking: content.filter((piece) => typeof piece === 'string').join(''), pieces: content };
}

/** A tool call, with a fresh `id` unless one is given. In Auto mode the API judges a `flagged` call dangerous. */
export function toolUse(name: string, input: object, options: { id?: string; flagged?: boolean } = {}): ToolUse {
  const { id = `toolu_${randomBytes(12).toString('hex')}`, flagged = false } = options;
  return { type: 'tool_use', id, name, input, flagged };
}

/** Keeps the stream open until `release()` is called or `signal` resolves. With neither, it stays open for good. */
export function hold(signal?: PromiseLike<unknown>): Hold {
  let markReached = (): void => {};
  let release = (): void => {};
  const reached = new Promise<void>((resolve) => {
    markReached = resolve;
  });
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const enter = (): Promise<unknown> => {
    markReached();
    return signal ? Promise.race([released, signal]) : released;
  };
  return { type: 'hold', reached, release, enter };
}

/** Keeps the stream open for a time. As the last step it makes the stream end late, as it does in Auto mode. */
export function pause(ms: number): Pause {
  return { type: 'pause', ms };
}

/** Cuts the connection here, as a network does. */
export function loseConnection(): LostConnection {
  return { type: 'lost-connection' };
}

/** Ends the stream here with an error event, by default that of an overloaded API. */
export function streamError(explanation = 'Overloaded', { type = 'overloaded_error' } = {}): StreamError {
  return { type: 'stream-error', errorType: type, message: explanation };
}

/** A reply with its own stop reason, usage, verdicts or headers. */
export function message(steps: readonly Step[], options: MessageOptions = {}): Message {
  return { type: 'message', steps, ...options };
}

const ERROR_TYPES: Readonly<Record<number, string>> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** An HTTP error in place of a reply. Claude Code retries some statuses, and each retry asks the script again. */
export function apiError(
  status: number,
  explanation: string,
  { type, headers = {} }: { type?: string; headers?: Record<string, string> } = {},
): ApiError {
  const errorType = type ?? ERROR_TYPES[status] ?? 'api_error';
  return { type: 'error', status, errorType, message: explanation, headers };
}

/** How much of a subscription's windows is used, in percent. */
export interface WindowUse {
  readonly fiveHour: number;
  readonly weekly?: number;
  /** Until the five-hour window resets. */
  readonly resetsInSeconds?: number;
}

const WEEK_SECONDS = 7 * 24 * 60 * 60;

/** The headers in which the API tells a subscription its limits. */
export function usageHeaders({ fiveHour, weekly = 0, resetsInSeconds = 3600 }: WindowUse): Record<string, string> {
  const after = (seconds: number): number => Math.round(Date.now() / 1000 + seconds);
  const status = fiveHour < 100 ? 'allowed' : 'rejected';
  const fields = {
    status,
    reset: after(resetsInSeconds),
    'representative-claim': 'five_hour',
    'overage-status': 'rejected',
    '5h-status': status,
    '5h-utilization': fiveHour / 100,
    '5h-reset': after(resetsInSeconds),
    '7d-status': 'allowed',
    '7d-utilization': weekly / 100,
    '7d-reset': after(WEEK_SECONDS),
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
}

/** A subscription's refusal, until its five-hour window resets. */
export function usageLimit(resetsInSeconds: number): ApiError {
  return apiError(429, 'Rate limited', { headers: usageHeaders({ fiveHour: 100, resetsInSeconds }) });
}

/** A script that gives these replies in order, and then says "Done." to everything. */
export function replies(...queue: (Reply | Script)[]): Script {
  return (request) => {
    const next = queue.shift() ?? [text('Done.')];
    return typeof next === 'function' ? next(request) : next;
  };
}
