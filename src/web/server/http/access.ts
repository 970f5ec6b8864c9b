import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

/** Decides who may load the page and open its sockets. Each check gives its reason for refusing, if it has one. */
export class Access {
  readonly #token: string;
  readonly #origins: URL[];

  constructor({ token, port, publicUrl }: { token: string; port: number; publicUrl: URL | undefined }) {
    this.#token = token;
    const local = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`));
    this.#origins = publicUrl ? [...local, publicUrl] : local;
  }

  /** Another site can point its own name at this machine, but the browser then sends that name as the Host. */
  checkAddress({ headers }: IncomingMessage): string | undefined {
    if (!this.#origins.some(({ host }) => host === headers.host?.toLowerCase()))
      return 'Tandem does not serve this address. For a tunnel, start "tandem web" with --public-url.';
    if (headers.origin !== undefined && !this.#origins.some(({ origin }) => origin === headers.origin))
      return 'Tandem takes no requests from other sites.';
    return undefined;
  }

  checkToken(query: URLSearchParams): string | undefined {
    if (timingSafeEqual(digest(query.get('token') ?? ''), digest(this.#token))) return undefined;
    return 'This address lacks the right token. Open the whole address that "tandem web" printed.';
  }
}

/** Gives both sides of the comparison one length. */
function digest(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}
