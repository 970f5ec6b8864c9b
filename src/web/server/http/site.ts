import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packagePath } from '../../../lib/files.ts';

const TYPES: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

const MANIFEST = '/manifest.webmanifest';
/** The other scripts and the styles are the same for everyone, and are loaded by names that cannot carry a token. */
const GUARDED = ['/', MANIFEST, '/worker.js', '/icon.png'];

/** The page's own code, and nothing else. `nonce` is for the style sheets that xterm.js makes as it runs. */
function securityHeaders(nonce?: string): OutgoingHttpHeaders {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    nonce ? `style-src 'self' 'nonce-${nonce}'` : "style-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  return {
    'content-security-policy': policy.join('; '),
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    // The address holds the token.
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    // Browsers look up a link's host before any click.
    'x-dns-prefetch-control': 'off',
  };
}

export function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { ...securityHeaders(), 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}

export function needsToken(path: string): boolean {
  return GUARDED.includes(path);
}

/** What makes the page an app that can be installed. It opens at the address with the token. */
function manifest(token: string): string {
  return JSON.stringify({
    id: '/',
    name: 'Tandem',
    start_url: `/?token=${token}`,
    display: 'standalone',
    background_color: '#ffffff',
    icons: ['any', 'maskable'].map((purpose) => ({ src: `/icon.png?token=${token}`, sizes: '512x512', purpose })),
  });
}

/** The built page, read once: no request names a path on disk, and an upgrade cannot mix two versions. */
export class Site {
  readonly build: string;
  readonly #html: string;
  readonly #assets = new Map<string, { type: string; content: Buffer; gzipped?: Buffer }>();

  constructor() {
    const folder = packagePath('dist', 'page');
    this.#html = readFileSync(join(folder, 'index.html'), 'utf8');
    const hash = createHash('sha256').update(this.#html);
    for (const name of readdirSync(folder).sort()) {
      const type = TYPES[extname(name)];
      if (!type) continue;
      const content = readFileSync(join(folder, name));
      this.#assets.set(`/${name}`, { type, content });
      hash.update(content);
    }
    this.build = hash.digest('hex').slice(0, 16);
  }

  send(path: string, token: string, request: IncomingMessage, response: ServerResponse): void {
    const nonce = randomBytes(16).toString('base64');
    const sendFresh = (type: string, content: string): unknown =>
      response
        .writeHead(200, { ...securityHeaders(nonce), 'content-type': type, 'cache-control': 'no-store' })
        .end(content);
    if (path === '/')
      sendFresh('text/html; charset=utf-8', this.#html.replace('{nonce}', nonce).replaceAll('{token}', token));
    else if (path === MANIFEST) sendFresh('application/manifest+json', manifest(token));
    else this.#sendAsset(path, request, response);
  }

  #sendAsset(path: string, request: IncomingMessage, response: ServerResponse): void {
    const asset = this.#assets.get(path);
    const etag = `W/"${this.build}"`;
    const headers = { ...securityHeaders(), etag, 'cache-control': 'no-cache', vary: 'accept-encoding' };
    if (!asset) sendText(response, 404, 'There is nothing at this address.');
    else if (request.headers['if-none-match'] === etag) response.writeHead(304, headers).end();
    else if (/\bgzip\b/.test(String(request.headers['accept-encoding']))) {
      asset.gzipped ??= gzipSync(asset.content);
      response
        .writeHead(200, { ...headers, 'content-type': asset.type, 'content-encoding': 'gzip' })
        .end(asset.gzipped);
    } else response.writeHead(200, { ...headers, 'content-type': asset.type }).end(asset.content);
  }
}
