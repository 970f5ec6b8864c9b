import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describeRequest, isSideCall, type MessagesBody, type ModelRequest } from './request.ts';
import { DEFAULT_USAGE, respond, sendError, sendJson } from './respond.ts';
import { apiError, type Script, text } from './script.ts';

export interface ScriptedModelOptions {
  /** Answers the calls that Claude Code makes for itself, such as for a title. By default each gets "OK". */
  readonly sideScript?: Script;
  /** `false` leaves `requests` and `sideRequests` empty. Each holds the whole conversation, so a long run adds up. */
  readonly keepRequests?: boolean;
}

export interface ScriptedModel {
  /** The base URL, on loopback. */
  readonly url: string;
  /** The requests of the conversation and of its subagents, oldest first. */
  readonly requests: readonly ModelRequest[];
  readonly sideRequests: readonly ModelRequest[];
  /** What was asked for and not served, such as `CONNECT example.com:443`. */
  readonly refused: readonly string[];
  /** What the script threw. Claude Code got each as a 400 error. */
  readonly errors: readonly unknown[];
  close(): Promise<void>;
}

/** Serves the Anthropic Messages API from a script. It is also an HTTPS proxy that refuses every host. */
export async function startModel(script: Script, options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
  const { sideScript = () => [text('OK')], keepRequests = true } = options;
  const requests: ModelRequest[] = [];
  const sideRequests: ModelRequest[] = [];
  const refused: string[] = [];
  const errors: unknown[] = [];

  async function converse(body: MessagesBody, response: ServerResponse): Promise<void> {
    const request = describeRequest(body, response.req.headers);
    const isSide = isSideCall(request);
    if (keepRequests) (isSide ? sideRequests : requests).push(request);
    response.on('close', () => {
      request.hungUp = !response.writableEnded;
    });
    try {
      await respond(response, request, await (isSide ? sideScript : script)(request));
      if (!request.hungUp) request.endedAt = performance.now();
    } catch (error) {
      errors.push(error);
      throw error;
    }
  }

  async function route(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const endpoint = `${incoming.method} ${incoming.url?.split('?')[0]}`;
    if (endpoint === 'POST /v1/messages') {
      await converse((await json(incoming)) as MessagesBody, response);
    } else if (endpoint === 'POST /v1/messages/count_tokens') {
      sendJson(response, 200, { input_tokens: DEFAULT_USAGE.input_tokens });
    } else {
      refused.push(endpoint);
      sendError(response, apiError(404, `The scripted model does not serve ${endpoint}.`));
    }
  }

  const server = createServer((incoming, response) => {
    route(incoming, response).catch((error: unknown) => {
      // 400 is the status that Claude Code shows at once instead of retrying.
      if (response.headersSent) response.destroy();
      else sendError(response, apiError(400, `The scripted model failed: ${String(error)}`));
    });
  });
  server.on('connect', (incoming, socket) => {
    refused.push(`CONNECT ${incoming.url}`);
    socket.on('error', () => socket.destroy());
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n', () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    sideRequests,
    refused,
    errors,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
