import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { SessionOptions } from '../../model/session.ts';
import { ATTACHMENT_LIMITS } from '../protocol/commands.ts';
import { type HomeContext, serveHome } from './home/home.ts';
import { Access } from './http/access.ts';
import { type Address, type AddressOptions, listenAtLastingAddress } from './http/address.ts';
import { PageSocket } from './http/page-socket.ts';
import { ViewSchema } from './http/requests.ts';
import { needsToken, Site, sendText } from './http/site.ts';
import { Lookers } from './push/lookers.ts';
import { Pusher } from './push/pusher.ts';
import { Subscriptions } from './push/subscriptions.ts';
import { Directory } from './sessions/directory.ts';
import { Offers } from './sessions/offers.ts';
import { Visit, type VisitContext } from './sessions/visit.ts';

/** One message's attachments in base64, and well above the longest prompt that Claude takes. */
const MAX_FRAME_BYTES = Math.ceil((ATTACHMENT_LIMITS.megabytes * 4) / 3 + 8) * 1024 * 1024;

export interface WebOptions extends AddressOptions {
  publicUrl?: URL;
  /** For the sessions that the page starts or resumes. */
  session: SessionOptions;
}

/** Serves the page and its sockets until the process ends. */
export async function startServer(options: WebOptions): Promise<Address> {
  const site = new Site();
  const server = createServer();
  const address = await listenAtLastingAddress(server, options).catch((error: unknown) => {
    server.close();
    throw error;
  });
  const access = new Access({ ...address, publicUrl: options.publicUrl });
  const context: HomeContext & VisitContext = {
    build: site.build,
    options: options.session,
    directory: new Directory(),
    offers: new Offers(options.session.claudePath),
    subscriptions: new Subscriptions(address.token),
    lookers: new Lookers(),
  };
  new Pusher(context.subscriptions, context.lookers);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES, perMessageDeflate: true });

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    const { path, query } = target(request);
    const refusal = access.checkAddress(request) ?? (needsToken(path) ? access.checkToken(query) : undefined);
    if (refusal) sendText(response, 403, refusal);
    else if (request.method !== 'GET' && request.method !== 'HEAD') sendText(response, 405, 'Only GET is served.');
    else site.send(path, address.token, request, response);
  });

  server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    const { path, query } = target(request);
    const refusal = access.checkAddress(request) ?? access.checkToken(query);
    if (refusal) refuseUpgrade(stream, '403 Forbidden');
    else if (path === '/list')
      sockets.handleUpgrade(request, stream, head, (socket) => serveHome(new PageSocket(socket), context));
    else if (path === '/session')
      sockets.handleUpgrade(request, stream, head, (socket) => visit(new PageSocket(socket), query, context));
    else refuseUpgrade(stream, '404 Not Found');
  });
  return address;
}

function visit(page: PageSocket, query: URLSearchParams, context: VisitContext): void {
  const view = ViewSchema.safeParse(query.get('view')).data ?? 'cards';
  new Visit(page, query.get('id') ?? '', view, context).start(query.get('cursor') ?? undefined);
}

function target({ url = '' }: IncomingMessage): { path: string; query: URLSearchParams } {
  const [path = '', query] = url.split('?');
  return { path, query: new URLSearchParams(query) };
}

function refuseUpgrade(stream: Duplex, status: string): void {
  stream.on('error', () => undefined).end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => stream.destroy());
}
