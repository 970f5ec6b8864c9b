import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelRequest } from './request.ts';
import {
  type ApiError,
  apiError,
  type Fault,
  type Message,
  message,
  type Reply,
  type Step,
  type Usage,
  type Wait,
} from './script.ts';

type Block = Exclude<Step, Wait | Fault>;

type Delta = { type: `${string}_delta`; [field: string]: string };

export const DEFAULT_USAGE = { input_tokens: 1000, output_tokens: 50 } satisfies Usage;

/** Claude Code keeps a thinking block only if it is signed, and never checks the signature. */
const SIGNATURE = Buffer.from('scripted').toString('base64');

/** Writes a script's reply in the wire format of the Messages API. */
export async function respond(response: ServerResponse, request: ModelRequest, reply: Reply): Promise<void> {
  const answer = 'type' in reply ? reply : message(reply);
  if (answer.type === 'error') sendError(response, answer);
  else if (request.body.stream) await sendStream(response, request, answer);
  else await sendWhole(response, request, answer);
}

export function sendJson(response: ServerResponse, status: number, body: object, headers: object = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function sendError(response: ServerResponse, error: ApiError): void {
  const body = { type: 'error', error: { type: error.errorType, message: error.message } };
  sendJson(response, error.status, body, error.headers);
}

async function sendWhole(response: ServerResponse, request: ModelRequest, reply: Message): Promise<void> {
  const content: object[] = [];
  for (const step of reply.steps) {
    for (const part of step.type === 'text' ? step.pieces : [step]) {
      if (isFault(part)) return fail(response, part);
      if (isWait(part)) await wait(part);
    }
    if (step.type === 'text') {
      content.push({ type: 'text', text: step.pieces.filter((piece) => typeof piece === 'string').join('') });
    } else if (step.type === 'thinking') {
      content.push({ type: 'thinking', thinking: step.thinking, signature: SIGNATURE });
    } else if (step.type === 'tool_use') {
      content.push({ ...emptyBlock(step), input: step.input });
    }
  }
  sendJson(response, 200, { ...opening(request, reply), content, ...closing(request, reply) }, reply.headers);
}

async function sendStream(response: ServerResponse, request: ModelRequest, reply: Message): Promise<void> {
  const emit = (type: string, fields?: object): void => void response.write(event(type, fields));
  const start = opening(request, reply);
  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  emit('message_start', { message: start });
  let index = 0;
  for (const step of reply.steps) {
    if (request.hungUp) return;
    if (isFault(step)) return fail(response, step);
    if (isWait(step)) {
      await wait(step);
      continue;
    }
    emit('content_block_start', { index, content_block: emptyBlock(step) });
    for await (const delta of deltasOf(step, request)) {
      if (isFault(delta)) return fail(response, delta);
      emit('content_block_delta', { index, delta });
    }
    emit('content_block_stop', { index: index++ });
  }
  emit('message_delta', { delta: closing(request, reply), usage: start.usage });
  emit('message_stop');
  response.end();
}

function event(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

function fail(response: ServerResponse, fault: Fault): void {
  // Unlike `destroy`, this lets out what has been written.
  if (fault.type === 'lost-connection') response.socket?.destroySoon();
  else if (!response.headersSent) sendError(response, apiError(529, fault.message, { type: fault.errorType }));
  else response.end(event('error', { error: { type: fault.errorType, message: fault.message } }));
}

function emptyBlock(block: Block): object {
  if (block.type === 'text') return { type: 'text', text: '' };
  if (block.type === 'thinking') return { type: 'thinking', thinking: '', signature: '' };
  return { type: 'tool_use', id: block.id, name: block.name, input: {} };
}

async function* deltasOf(block: Block, request: ModelRequest): AsyncGenerator<Delta | Fault> {
  if (block.type === 'thinking') {
    for (const piece of block.pieces ?? [block.thinking]) {
      if (typeof piece === 'string') yield { type: 'thinking_delta', thinking: piece };
      else await wait(piece);
    }
    yield { type: 'signature_delta', signature: SIGNATURE };
  } else if (block.type === 'tool_use') {
    yield { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };
  } else {
    for (const piece of block.pieces) {
      if (request.hungUp) return;
      if (typeof piece !== 'string') {
        if (isFault(piece)) yield piece;
        else await wait(piece);
        continue;
      }
      request.sent.push({ text: piece, at: performance.now() });
      yield { type: 'text_delta', text: piece };
    }
  }
}

function opening(request: ModelRequest, reply: Message): { usage: Usage; [field: string]: unknown } {
  return {
    id: `msg_${randomBytes(12).toString('hex')}`,
    type: 'message',
    role: 'assistant',
    model: request.model,
    content: [],
    stop_reason: null,
    usage: { ...DEFAULT_USAGE, ...reply.usage },
  };
}

/** How the message ended. In Auto mode the request asks for a verdict on each tool call, and it comes here. */
function closing(request: ModelRequest, reply: Message): object {
  const calls = reply.steps.filter((step) => step.type === 'tool_use');
  const ending = { stop_reason: reply.stopReason ?? (calls.length > 0 ? 'tool_use' : 'end_turn'), stop_sequence: null };
  if (!request.body.safeguards || reply.verdicts === false) return ending;
  const verdicts = calls.map(({ id, flagged }) => [
    id,
    { type: 'evaluated', outcome: flagged ? 'flagged' : 'not_flagged' },
  ]);
  const status = { type: 'available', tool_uses: Object.fromEntries(verdicts) };
  return { ...ending, safeguard_results: [{ type: 'dangerous_tool_use', status }] };
}

function isWait(step: Step | string): step is Wait {
  return typeof step !== 'string' && (step.type === 'hold' || step.type === 'pause');
}

function isFault(step: Step | Delta | string): step is Fault {
  return typeof step !== 'string' && (step.type === 'lost-connection' || step.type === 'stream-error');
}

function wait(step: Wait): Promise<unknown> {
  // An abandoned pause must not keep the process alive after the model has closed.
  return step.type === 'hold' ? step.enter() : sleep(step.ms, undefined, { ref: false });
}
