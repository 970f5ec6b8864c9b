import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

interface Call {
  id?: number | string;
  method: string;
  params?: { protocolVersion?: string };
}

/** An MCP server on loopback with one tool, `whoami`, which gives the `X-Token` header that the call came with. */
export async function remoteMcpServer(type: 'http' | 'sse', token: string) {
  let events: ServerResponse | undefined;
  const server = createServer(async (request, response) => {
    if (request.method === 'GET' && type === 'sse') {
      events = response.writeHead(200, { 'content-type': 'text/event-stream' });
      events.write('event: endpoint\ndata: /mcp\n\n');
      return;
    }
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const call = (await json(request)) as Call;
    if (call.id === undefined) return void response.writeHead(202).end();
    const reply = JSON.stringify({ jsonrpc: '2.0', id: call.id, ...answer(call, request) });
    if (type === 'http') return void response.writeHead(200, { 'content-type': 'application/json' }).end(reply);
    events?.write(`event: message\ndata: ${reply}\n\n`);
    response.writeHead(202).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  return { type, name: type, url, headers: [{ name: 'X-Token', value: token }] };
}

function answer({ method, params }: Call, { headers }: IncomingMessage) {
  const serverInfo = { name: 'remote', version: '1.0.0' };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': { tools: [{ name: 'whoami', description: 'Names the caller', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: `You are ${headers['x-token']}` }] },
  }[method];
  return result ? { result } : { error: { code: -32601, message: `No method ${method}` } };
}
