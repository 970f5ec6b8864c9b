import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { JSONRPCClient, JSONRPCServerAndClient, type SimpleJSONRPCMethod } from 'json-rpc-2.0';
import { TandemError } from '../lib/errors.ts';
import { log } from '../lib/log.ts';
import { remoteError, rpcServer } from '../lib/rpc.ts';

type Methods<T> = { [Name in keyof T]: (params: never) => unknown };

export type Handlers<T extends Methods<T>> = {
  [Name in keyof T]: (...params: Parameters<T[Name]>) => ReturnType<T[Name]> | Promise<ReturnType<T[Name]>>;
};

/** Typed JSON-RPC over a socket, a message a line. Closing settles everything that is pending. */
export class Channel<Theirs extends Methods<Theirs>, Ours extends Methods<Ours>> {
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #rpc: JSONRPCServerAndClient;

  constructor(socket: Socket) {
    this.#socket = socket;
    const client = new JSONRPCClient((message: unknown) => {
      if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
    });
    this.#rpc = new JSONRPCServerAndClient(rpcServer(log.error), client, { errorListener: log.error });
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
      if (remoteError(error) || !this.#socket.destroyed) throw remoteError(error) ?? error;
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
