import { once } from 'node:events';
import { isRecord, parseJsonIfAny } from '../lib/files.ts';
import { greeting } from './greeting.ts';

export type RequestId = string | number;

/** A client writes its first request as it launches us, so that is in the pipe already. */
const FIRST_LINE_MS = 10;
const MAX_VERSION = 65_535;

/**
 * Answers `initialize` before the protocol's library has loaded, which takes longer than all else in a start. The
 * request stays in stdin for the library to see. Gives its id, or `undefined` for anything that is not plainly one.
 */
export async function greetEarly(): Promise<RequestId | undefined> {
  const { stdin, stdout } = process;
  await once(stdin, 'readable', { signal: AbortSignal.timeout(FIRST_LINE_MS) }).catch(() => undefined);
  if (stdin.readableLength === 0) return undefined;
  const chunk: Buffer = stdin.read();
  stdin.unshift(chunk);

  const request = parseJsonIfAny(chunk.toString('utf8', 0, Math.max(0, chunk.indexOf('\n'))));
  if (!isRecord(request) || request.jsonrpc !== '2.0' || request.method !== 'initialize') return undefined;
  const { id, params } = request;
  if (!isId(id) || !isRecord(params) || !isVersion(params.protocolVersion)) return undefined;
  stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, result: greeting(params) })}\n`);
  return id;
}

/** Whether this frame is the response to that request. */
export function respondsTo(frame: Uint8Array, id: RequestId): boolean {
  const message = parseJsonIfAny(Buffer.from(frame).toString());
  return isRecord(message) && message.id === id && !('method' in message);
}

function isId(value: unknown): value is RequestId {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

function isVersion(value: unknown): boolean {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_VERSION;
}
