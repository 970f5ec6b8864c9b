import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { log } from '../../lib/log.ts';
import { Emitter, type Pending, pending } from '../../lib/waiting.ts';
import { LONGEST_REQUEST_MS, type Orders, type Report, ROUTES } from './protocol.ts';

/** Each request costs Claude about as much as a piece of text does, so while text streams it is kept to this pace. */
const STREAM_PACE_MS = 30;

interface Connection {
  id: string;
  /** Batches that have overtaken an earlier one, by their number. */
  early: Map<number, string>;
  nextBatch: number;
  /** The beginning of a line that the next batch ends. */
  partial: string;
  polls: Set<ServerResponse>;
  unsent: object[];
  awaited: Map<number, Pending<unknown>>;
}

/** The host's end of the link to the mod: reports come in their order, and orders go out. */
export class ModLink {
  /** The mod has linked up, or has gone. */
  readonly changed = new Emitter();
  readonly reported = new Emitter<Report>();
  #connection: Connection | undefined;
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
    const renewing = setInterval(() => this.#renewPolls(), LONGEST_REQUEST_MS / 2).unref();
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
    this.#pass(connection);
    return answer.promise as Promise<ReturnType<Orders[Verb]>>;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [route = '', id = ''] = (request.url ?? '').split('?link=');
    const body = await text(request);
    if (route === ROUTES.hello) this.#open(id);
    const connection = this.#connection;
    if (connection?.id !== id) response.writeHead(410).end();
    else if (route === ROUTES.hello) response.end();
    else if (route === ROUTES.orders) this.#hold(connection, response);
    else {
      connection.early.set(Number(route.slice(ROUTES.reports.length + 1)), body);
      if (this.#read(connection)?.type === 'piece') setTimeout(() => response.end(), STREAM_PACE_MS);
      else response.end();
    }
  }

  #open(id: string): void {
    this.#drop();
    log.info('the mod has linked up');
    this.#connection = {
      id,
      early: new Map(),
      nextBatch: 0,
      partial: '',
      polls: new Set(),
      unsent: [],
      awaited: new Map(),
    };
    this.changed.emit();
  }

  #drop(): void {
    const connection = this.#connection;
    if (!connection) return;
    log.info('the mod has gone');
    this.#connection = undefined;
    for (const poll of connection.polls) poll.destroy();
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

  #hold(connection: Connection, poll: ServerResponse): void {
    connection.polls.add(poll);
    poll.on('close', () => connection.polls.has(poll) && connection === this.#connection && this.#drop());
    this.#pass(connection);
  }

  #pass({ polls, unsent }: Connection): void {
    const [poll] = polls;
    if (poll && unsent.length > 0 && polls.delete(poll)) poll.end(JSON.stringify(unsent.splice(0)));
  }

  #renewPolls(): void {
    const polls = this.#connection?.polls;
    for (const poll of [...(polls ?? [])]) if (polls?.delete(poll)) poll.end('[]');
  }
}

function modGone(): TandemError {
  return new TandemError('unavailable', "Tandem's mod has stopped. Try again.");
}
