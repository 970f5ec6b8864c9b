import { once } from 'node:events';
import type { JSONRPCResponse } from 'json-rpc-2.0';
import type { WebSocket } from 'ws';
import type { ZodMiniType } from 'zod/mini';
import { invalidInput } from '../../../lib/errors.ts';
import { Lifetime } from '../../../lib/lifetime.ts';
import { log } from '../../../lib/log.ts';
import { rpcServer } from '../../../lib/rpc.ts';
import type { Command } from '../../protocol/commands.ts';
import { PERFORM } from '../../protocol/commands.ts';
import { BEAT_MS, type ServerMessage } from '../../protocol/messages.ts';

/** A sleeping phone closes nothing, and until it is given up its view would go on steering Claude's questions. */
const MAX_UNANSWERED_BEATS = 6;
/** Terminal output cannot wait for a slow page. Past this the page is cut off, and redraws when it is back. */
const MAX_BACKLOG_BYTES = 32 * 1024 * 1024;

const CLOSE_CODES = { normal: 1000, goingAway: 1001 };

/** A browser says the same, `unloaded`, for a reload as for a tab that was closed. */
export type Departure = 'goodbye' | 'unloaded' | 'dropped';

/** The server's end of one WebSocket. */
export class PageSocket {
  /** Ends when the socket has closed. */
  readonly lifetime = new Lifetime();
  readonly #socket: WebSocket;
  #departure: Departure = 'dropped';

  constructor(socket: WebSocket) {
    this.#socket = socket;
    // An error is always followed by `close`.
    socket.on('error', () => undefined);
    socket.on('close', (code) => {
      if (code === CLOSE_CODES.normal) this.#departure = 'goodbye';
      else if (code === CLOSE_CODES.goingAway) this.#departure = 'unloaded';
      void this.lifetime.end();
    });
    this.#beat();
  }

  get departure(): Departure {
    return this.#departure;
  }

  /** Resolves once the message has left, or cannot: a sender that waits for it goes at the page's pace. */
  send(message: ServerMessage | JSONRPCResponse | JSONRPCResponse[]): Promise<void> {
    if (this.#socket.bufferedAmount > MAX_BACKLOG_BYTES) this.#socket.terminate();
    return new Promise((resolve) => this.#socket.send(JSON.stringify(message), () => resolve()));
  }

  /** Whether the other end is there now. A sleeping phone's socket stays open for a while. */
  responds(): Promise<boolean> {
    this.#socket.ping();
    return once(this.#socket, 'pong', { signal: AbortSignal.timeout(BEAT_MS) }).then(
      () => true,
      () => false,
    );
  }

  serve<Asked extends Command>(schema: ZodMiniType<Asked>, perform: (command: Asked) => Promise<unknown>): void {
    const server = rpcServer(log.error);
    server.addMethod(PERFORM, (params: unknown) => {
      const command = schema.safeParse(params).data;
      return command
        ? perform(command)
        : Promise.reject(invalidInput('Tandem does not understand this command. Reload the page.'));
    });
    this.#socket.on('message', async (frame) => {
      const response = await server.receiveJSON(String(frame));
      if (response) await this.send(response);
    });
  }

  #beat(): void {
    let unanswered = 0;
    this.#socket.on('pong', () => {
      unanswered = 0;
    });
    const timer = setInterval(() => {
      if (unanswered++ >= MAX_UNANSWERED_BEATS) this.#socket.terminate();
      // Browsers answer a ping by themselves and hide it from the page, which therefore gets a message too.
      this.#socket.ping();
      void this.send({ type: 'beat' });
    }, BEAT_MS);
    this.lifetime.onEnd(() => clearInterval(timer));
  }
}
