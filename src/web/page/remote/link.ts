import { JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0';
import { remoteError } from '../../../lib/rpc.ts';
import type { Command, ResultOf } from '../../protocol/commands.ts';
import { PERFORM } from '../../protocol/commands.ts';
import { BEAT_MS, type ServerMessage } from '../../protocol/messages.ts';
import { TOKEN } from '../state/route.ts';

/** A connection that has missed this much has died without closing, as after sleep or a change of network. */
const SILENCE_MS = 3 * BEAT_MS;
const RETRY_MS = { first: 250, longest: 4000 };
/** The server takes the first as a goodbye, and the second as dropping off. */
const CLOSE_CODES = { goodbye: 1000, abandoned: 4000 };

/** The request may or may not have arrived. */
export class Disconnected extends Error {
  override message = 'The connection to Tandem was lost. Try again once it is back.';
}

export interface LinkOptions<Message> {
  path: string;
  /** Asked at each connection. */
  query?(): Record<string, string>;
  receive(message: Message): void;
  lost(): void;
}

/** A WebSocket to the server that reconnects until it is closed. */
export class Link<Message extends ServerMessage> {
  readonly #options: LinkOptions<Message>;
  readonly #closed = new AbortController();
  readonly #client = new JSONRPCClient((request) => this.#socket?.send(JSON.stringify(request)));
  #socket: WebSocket | undefined;
  #timer: number | undefined;
  #heardAt = 0;
  #retryMs = RETRY_MS.first;

  constructor(options: LinkOptions<Message>) {
    this.#options = options;
    const { signal } = this.#closed;
    addEventListener('online', () => this.#wake(), { signal });
    document.addEventListener('visibilitychange', () => this.#wake(), { signal });
    this.#connect();
  }

  /** Rejects with a message for the user. */
  async request<Asked extends Command>(command: Asked): Promise<ResultOf<Asked>> {
    if (this.#socket?.readyState !== WebSocket.OPEN) throw new Disconnected();
    try {
      return await this.#client.request(PERFORM, command);
    } catch (error) {
      throw remoteError(error) ?? new Disconnected();
    }
  }

  reconnect(): void {
    this.#lose();
    this.#connect();
  }

  close(): void {
    this.#closed.abort();
    this.#hangUp(CLOSE_CODES.goodbye);
  }

  #connect(): void {
    const { path, query, receive } = this.#options;
    const parameters = new URLSearchParams({ ...query?.(), token: TOKEN });
    this.#socket = new WebSocket(`${location.origin.replace('http', 'ws')}${path}?${parameters}`);
    this.#socket.onmessage = ({ data }: MessageEvent<string>) => {
      this.#retryMs = RETRY_MS.first;
      this.#expectMore();
      const message: ServerMessage | JSONRPCResponse = JSON.parse(data);
      if ('jsonrpc' in message) this.#client.receive(message);
      else if (message.type !== 'beat') receive(message as Message);
    };
    this.#socket.onclose = () => {
      this.#lose();
      this.#timer = setTimeout(() => this.#connect(), this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.longest);
    };
    this.#expectMore();
  }

  #expectMore(): void {
    this.#heardAt = Date.now();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.reconnect(), SILENCE_MS);
  }

  /** Timers stand still during sleep, but the clock does not. */
  #wake(): void {
    if (!document.hidden && (!this.#socket || Date.now() - this.#heardAt > SILENCE_MS)) this.reconnect();
  }

  #lose(): void {
    this.#hangUp(CLOSE_CODES.abandoned);
    this.#options.lost();
  }

  #hangUp(code: number): void {
    clearTimeout(this.#timer);
    this.#client.rejectAllPendingRequests('closed');
    if (!this.#socket) return;
    this.#socket.onmessage = null;
    this.#socket.onclose = null;
    this.#socket.close(code);
    this.#socket = undefined;
  }
}
