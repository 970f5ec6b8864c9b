import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import {
  createJSONRPCErrorResponse,
  JSONRPCClient,
  JSONRPCErrorException,
  JSONRPCServer,
  JSONRPCServerAndClient,
  type SimpleJSONRPCMethod,
} from 'json-rpc-2.0';
import { type Failure, failureOf, TandemError } from '../lib/errors.ts';
import { log } from '../lib/log.ts';

type Methods<T> = { [Name in keyof T]: (params: never) => unknown };

export type Handlers<T extends Methods<T>> = {
  [Name in keyof T]: (...params: Parameters<T[Name]>) => ReturnType<T[Name]> | Promise<ReturnType<T[Name]>>;
};

/** The JSON-RPC code under which a `Failure` travels as the error's data. */
const FAILURE = 1;

/** Typed JSON-RPC over a socket, a message a line. Closing settles everything that is pending. */
export class Channel<Theirs extends Methods<Theirs>, Ours extends Methods<Ours>> {
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #rpc: JSONRPCServerAndClient;

  constructor(socket: Socket) {
    this.#socket = socket;
    const errorListener = (message: string, error: unknown): void => {
      if (!(error instanceof TandemError)) log.error(message, error);
    };
    const server = new JSONRPCServer({ errorListener });
    server.mapErrorToJSONRPCErrorResponse = (id, error: unknown) =>
      createJSONRPCErrorResponse(id, FAILURE, 'failed', failureOf(error));
    const client = new JSONRPCClient((message: unknown) => {
      if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
    });
    this.#rpc = new JSONRPCServerAndClient(server, client, { errorListener });
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    void this.closed.then(() => this.#rpc.rejectAllPendingRequests('closed'));
    // An error is always followed by `close`, which is where it is handled.
    socket.on('error', () => undefined);
    createInterface({ input: socket, crlfDelay: Number.POSITIVE_INFINITY })
      .on('error', () => undefined)
      .on('line', (line) => void this.#receive(line));
  }

  /** Bytes that the other side has yet to read. */
  get backlog(): number {
    return this.#socket.writableLength;
  }

  onDrain(listener: () => void): void {
    this.#socket.on('drain', listener);
  }

  serve(handlers: Handlers<Ours>): void {
    for (const [name, handler] of Object.entries(handlers)) this.#rpc.addMethod(name, handler as SimpleJSONRPCMethod);
  }

  async call<Name extends keyof Theirs & string>(
    name: Name,
    ...[params]: Parameters<Theirs[Name]>
  ): Promise<ReturnType<Theirs[Name]>> {
    try {
      if (!this.#socket.destroyed) return await this.#rpc.request(name, params);
    } catch (error) {
      if (error instanceof JSONRPCErrorException && error.code === FAILURE) {
        const { code, message }: Failure = error.data;
        throw new TandemError(code, message);
      }
      if (!this.#socket.destroyed) throw error;
    }
    throw hostLost();
  }

  notify<Name extends keyof Theirs & string>(name: Name, ...[params]: Parameters<Theirs[Name]>): void {
    this.#rpc.notify(name, params);
  }

  /** Sends what is still queued, then hangs up. */
  close(): void {
    this.#socket.destroySoon();
  }

  async #receive(line: string): Promise<void> {
    try {
      await this.#rpc.receiveAndSend(JSON.parse(line));
    } catch {
      log.info('dropped a message that is not JSON-RPC');
    }
  }
}

export function hostLost(): TandemError {
  return new TandemError(
    'host-lost',
    "The session's host process has ended. Send a message to go on with the conversation.",
  );
}
