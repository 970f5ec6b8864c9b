import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { renderUnicodeCompact } from 'uqr';
import { WebSocketServer } from 'ws';
import { openLog } from '../../lib/log.ts';
import type { SessionOptions } from '../../model/session.ts';
import { ATTACHMENT_LIMITS } from '../protocol/commands.ts';
import { type HomeContext, serveHome } from './home/home.ts';
import { Access } from './http/access.ts';
import { type Address, type AddressOptions, listenAtLastingAddress, localUrl, pageUrl } from './http/address.ts';
import { PageSocket } from './http/page-socket.ts';
import { ViewSchema } from './http/requests.ts';
import { needsToken, Site, sendText } from './http/site.ts';
import { Pusher, VisiblePages } from './push/pusher.ts';
import { Subscriptions } from './push/subscriptions.ts';
import { Directory } from './sessions/directory.ts';
import { Offers } from './sessions/offers.ts';
import { type SessionContext, SessionSocket } from './sessions/session-socket.ts';

/** One message's attachments in base64, and well above the longest prompt that Claude takes. */
const MAX_FRAME_BYTES = Math.ceil((ATTACHMENT_LIMITS.megabytes * 4) / 3 + 8) * 1024 * 1024;

export interface WebOptions extends AddressOptions {
  publicUrl?: URL;
  /** For the sessions that the page starts or resumes. */
  session: SessionOptions;
}

/** Serves the page and its sockets until the process ends. */
async function startServer(options: WebOptions): Promise<Address> {
  const site = new Site();
  const server = createServer();
  const address = await listenAtLastingAddress(server, options).catch((error: unknown) => {
    server.close();
    throw error;
  });
  const access = new Access({ ...address, publicUrl: options.publicUrl });
  const context: HomeContext & SessionContext = {
    build: site.build,
    options: options.session,
    directory: new Directory(),
    offers: new Offers(options.session.claudePath),
    subscriptions: new Subscriptions(address.token),
    visiblePages: new VisiblePages(),
  };
  new Pusher(context.subscriptions, context.visiblePages);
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
      sockets.handleUpgrade(request, stream, head, (socket) => serveSession(new PageSocket(socket), query, context));
    else refuseUpgrade(stream, '404 Not Found');
  });
  return address;
}

function serveSession(page: PageSocket, query: URLSearchParams, context: SessionContext): void {
  const view = ViewSchema.safeParse(query.get('view')).data ?? 'cards';
  new SessionSocket(page, query.get('id') ?? '', view, context).start(query.get('cursor') ?? undefined);
}

function target({ url = '' }: IncomingMessage): { path: string; query: URLSearchParams } {
  const [path = '', query] = url.split('?');
  return { path, query: new URLSearchParams(query) };
}

function refuseUpgrade(stream: Duplex, status: string): void {
  stream.on('error', () => undefined).end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => stream.destroy());
}

/** Starts the server and prints where it is: the addresses on stdout, and what is only for people on stderr. */
export async function serveWeb(options: WebOptions): Promise<void> {
  openLog('web');
  const address = await startServer(options);
  process.stdout.write(`${localUrl(address)}\n`);
  if (options.publicUrl) {
    const url = pageUrl(options.publicUrl.origin, address.token);
    process.stdout.write(`${url}\n${qrCode(url)}\n`);
  }
  process.stderr.write(
    'Whoever has this address can act as you in Claude Code, so keep it private. Ctrl+C stops serving.\n',
  );
}

/** Two rows to a line. On a terminal it is white on black whatever the theme, as cameras miss an inverted code. */
function qrCode(url: string): string {
  const lines = renderUnicodeCompact(url, { border: 2 }).split('\n');
  return lines.map((line) => (process.stdout.isTTY ? `\x1b[97;40m${line}\x1b[0m` : line)).join('\n');
}
