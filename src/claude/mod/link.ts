import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { log } from '../../lib/log.ts';
import { Emitter, type Pending, pending } from '../../lib/waiting.ts';
import { MOD_MUTE_MS } from '../timing.ts';
import { HELD_REQUESTS, LONGEST_REQUEST_MS, type Orders, type Report } from './protocol.ts';

/** Each request costs Claude about as much as a piece of text does, so while text streams it is kept to this pace. */
const STREAM_PACE_MS = 30;
/** Any order replaces the oldest request, so at this pace none lasts as long as Claude Code allows. */
const RENEW_MS = LONGEST_REQUEST_MS / (HELD_REQUESTS + 2);

interface Connection {
  id: string;
  /** Batches that have overtaken an earlier one, by their number. */
  early: Map<number, string>;
  nextBatch: number;
  /** The beginning of a line that the next batch ends. */
  partial: string;
  /** Oldest first. */
  held: Set<ServerResponse>;
  unsent: object[];
  awaited: Map<number, Pending<unknown>>;
}

/** The host's end of the link to the mod: reports come in their order, and orders go out. */
export class ModLink {
  /** The mod has linked up, or has gone. */
  readonly changed = new Emitter();
  readonly reported = new Emitter<Report>();
  #connection: Connection | undefined;
  readonly #seenIds = new Set<string>();
  #orders = 0;

  get isUp(): boolean {
    return this.#connection !== undefined;
  }

  /** Only this user can reach `socketPath`. */
  async listen(socketPath: string, lifetime: Lifetime): Promise<void> {
    const server = createServer((request, response) => {
      this.#serve(request, response).catch((error: unknown) => {
        log.error('a request of the mod failed', error instanceof SyntaxError ? 'not JSON' : error);
        response.destroy();
      });
    });
    server.keepAliveTimeout = 0;
    const renewing = setInterval(() => this.sync(), RENEW_MS).unref();
    lifetime.onEnd(() => {
      clearInterval(renewing);
      this.#drop();
      server.close().closeAllConnections();
    });
    await once(server.listen(socketPath), 'listening');
  }

  /** Fails if the mod has gone first. */
  order<Verb extends keyof Orders>(
    verb: Verb,
    argument: Parameters<Orders[Verb]>[0],
  ): Promise<ReturnType<Orders[Verb]>> {
    const connection = this.#connection;
    if (!connection) return Promise.reject(modGone());
    const orderId = ++this.#orders;
    const answer = pending<unknown>();
    connection.awaited.set(orderId, answer);
    connection.unsent.push({ orderId, verb, argument });
    this.#answer(connection);
    return answer.promise as Promise<ReturnType<Orders[Verb]>>;
  }

  /** Resolves after every report of what has happened by now. A mod that can no longer report counts as gone. */
  async sync(): Promise<void> {
    const connection = this.#connection;
    const limit = setTimeout(() => connection === this.#connection && this.#drop(), MOD_MUTE_MS).unref();
    await this.order('sync', null).catch(() => undefined);
    clearTimeout(limit);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, id = '', batch] = (request.url ?? '').split('/');
    const body = await text(request);
    if (!this.#seenIds.has(id)) this.#open(id);
    const connection = this.#connection;
    if (connection?.id !== id) return void response.writeHead(410).end();
    connection.held.add(response);
    response.on('close', () => connection.held.has(response) && connection === this.#connection && this.#drop());
    connection.early.set(Number(batch), body);
    if (this.#read(connection)?.type === 'piece') setTimeout(() => this.#answer(connection), STREAM_PACE_MS);
    else this.#answer(connection);
  }

  #open(id: string): void {
    this.#drop();
    log.info('the mod has linked up');
    this.#seenIds.add(id);
    this.#connection = {
      id,
      early: new Map(),
      nextBatch: 0,
      partial: '',
      held: new Set(),
      unsent: [],
      awaited: new Map(),
    };
    this.changed.emit();
    // An answer tells the mod that this link has worked.
    void this.sync();
  }

  #drop(): void {
    const connection = this.#connection;
    if (!connection) return;
    log.info('the mod has gone');
    this.#connection = undefined;
    for (const response of connection.held) response.destroy();
    for (const answer of connection.awaited.values()) answer.reject(modGone());
    this.changed.emit();
  }

  /** Gives out all that is now in order, and returns the last of it. */
  #read(connection: Connection): Report | undefined {
    let report: Report | undefined;
    for (const { early } = connection; early.has(connection.nextBatch); early.delete(connection.nextBatch++)) {
      const lines = (connection.partial + early.get(connection.nextBatch)).split('\n');
      connection.partial = lines.pop() ?? '';
      for (const line of lines) {
        report = JSON.parse(line) as Report;
        if (report.type === 'done') this.#settle(connection, report);
        else this.reported.emit(report);
      }
    }
    return report;
  }

  #settle({ awaited }: Connection, { orderId, value, error }: Extract<Report, { type: 'done' }>): void {
    if (error === undefined) awaited.get(orderId)?.resolve(value);
    else awaited.get(orderId)?.reject(new TandemError('claude-failed', `Claude Code has refused: ${error}`));
    awaited.delete(orderId);
  }

  /** Lets go of the oldest request for any orders, and of those that are too many. */
  #answer({ held, unsent }: Connection): void {
    for (const response of held) {
      if (unsent.length === 0 && held.size <= HELD_REQUESTS) return;
      held.delete(response);
      response.end(JSON.stringify(unsent.splice(0)));
    }
  }
}

function modGone(): TandemError {
  return new TandemError('unavailable', "Tandem's mod has stopped. Try again.");
}
