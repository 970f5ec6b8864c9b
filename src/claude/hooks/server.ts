import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Lifetime } from '../../lib/lifetime.ts';
import { log } from '../../lib/log.ts';
import { type Hook, parseHook } from './payloads.ts';
import { type HookReply, passThrough } from './replies.ts';

/** An edit's hook carries the whole file, and a read's the whole image. */
const MAX_HOOK_BYTES = 64 * 1024 * 1024;

/** `hungUp` aborts if Claude stops waiting for the reply. */
export type HookHandler = (hook: Hook, hungUp: AbortSignal) => HookReply | Promise<HookReply>;

export interface HookEndpoint {
  url: string;
  headers: { authorization: string };
}

/** Takes Claude's hooks on loopback. Whatever goes wrong in handling one, Claude is told "no opinion". */
export async function serveHooks(handle: HookHandler, lifetime: Lifetime): Promise<HookEndpoint> {
  const authorization = `Bearer ${randomBytes(32).toString('hex')}`;
  const server = createServer({ noDelay: true }, (request, response) => {
    if (!isSame(request.headers.authorization ?? '', authorization)) turnAway(response, 401);
    else if (Number(request.headers['content-length']) > MAX_HOOK_BYTES) turnAway(response, 413);
    else answer(request, response, handle).catch(() => response.destroy());
  });
  // Closing an idle connection could race with Claude's next hook on it, which would then be lost.
  server.keepAliveTimeout = 0;
  lifetime.onEnd(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, headers: { authorization } };
}

async function answer(request: IncomingMessage, response: ServerResponse, handle: HookHandler): Promise<void> {
  const hungUp = new AbortController();
  response.on('close', () => response.writableEnded || hungUp.abort());
  const body = await readBody(request);
  if (body === undefined) return turnAway(response, 413);
  let reply = passThrough();
  try {
    const hook = parseHook(JSON.parse(body));
    if (hook) reply = await handle(hook, hungUp.signal);
    else log.info('passed over a hook of unknown shape');
  } catch (error) {
    // A syntax error's message quotes the text.
    log.error('a hook failed', error instanceof SyntaxError ? 'not JSON' : error);
  }
  response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
}

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_HOOK_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function turnAway(response: ServerResponse, status: number): void {
  response.writeHead(status, { connection: 'close' }).end();
}

function isSame(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
