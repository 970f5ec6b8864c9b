import { connect } from 'node:net';
import { WebSocket } from 'ws';
import { messageOf } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { Emitter } from '../../lib/waiting.ts';
import { daemonAddress, type PaseoLaunch } from './launch.ts';
import {
  type DaemonMessage,
  helloFrame,
  parseFrame,
  passwordProtocol,
  type Resolution,
  subscribeFrame,
} from './wire.ts';

/** A card waits for the link, so a daemon that takes the connection and says nothing gets only this long. */
const GREETING_TIMEOUT_MS = 3000;
/** The pause between attempts doubles from the first of these to the second. A card makes an attempt at once. */
const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 10_000;
const SILENCE = 'the daemon did not answer';

export type LinkState = { name: 'connecting' } | { name: 'up' } | { name: 'down'; cause: string };

/** What the daemon has broadcast about one menu. */
export interface Watch {
  /** Paseo's id for the menu, once it has announced it. */
  requestId?: string;
  resolution?: Resolution;
}

/** A listener on the Paseo daemon's socket, which comes back by itself when it drops. */
export class PaseoLink {
  /** Fires when the state or a watch changes. */
  readonly changed = new Emitter();
  readonly #launch: PaseoLaunch;
  readonly #watches = new Map<string, Watch>();
  #state: LinkState = { name: 'connecting' };
  #retry: NodeJS.Timeout | undefined;
  #retryMs = FIRST_RETRY_MS;

  constructor(launch: PaseoLaunch) {
    this.#launch = launch;
    this.#connect();
  }

  /** A new object at each change, so the same one twice means that nothing happened in between. */
  get state(): LinkState {
    return this.#state;
  }

  /** Resolves when the link is up, or has just failed to come up. */
  async settle(): Promise<void> {
    if (this.#state.name === 'down') this.#connect();
    await this.changed.until(() => this.#state.name !== 'connecting');
  }

  /** Collects the broadcasts about the menu with this id for as long as `use` runs. */
  async watching<T>(toolCallId: string, use: (watch: Watch) => Promise<T>): Promise<T> {
    const watch: Watch = {};
    this.#watches.set(toolCallId, watch);
    try {
      return await use(watch);
    } finally {
      if (this.#watches.get(toolCallId) === watch) this.#watches.delete(toolCallId);
    }
  }

  /** The password goes in the greeting. A daemon that turns that away is tried again with `protocol`, the older way. */
  #connect(protocol?: string): void {
    clearTimeout(this.#retry);
    this.#enter({ name: 'connecting' });
    try {
      const address = daemonAddress(this.#launch);
      const url = `ws://localhost${'port' in address ? `:${address.port}` : ''}/ws`;
      const socket = new WebSocket(url, protocol ?? [], { createConnection: () => connect(address) });
      this.#listen(socket, protocol ? undefined : passwordProtocol(this.#launch.password));
    } catch (error) {
      this.#lose(messageOf(error));
    }
  }

  #listen(socket: WebSocket, fallback: string | undefined): void {
    let cause: string | undefined;
    const greeting = setTimeout(() => {
      if (this.#state.name === 'up') return;
      cause = SILENCE;
      socket.terminate();
    }, GREETING_TIMEOUT_MS).unref();
    socket.on('open', () => socket.send(helloFrame(this.#launch.password)));
    socket.on('message', (frame) => this.#receive(parseFrame(String(frame)), socket));
    socket.on('error', (error) => {
      cause ??= error.message;
    });
    socket.on('close', (_code, reason) => {
      clearTimeout(greeting);
      if (fallback && this.#state.name === 'connecting' && cause !== SILENCE) this.#connect(fallback);
      else this.#lose(cause || String(reason) || 'the daemon closed the connection');
    });
  }

  #receive(message: DaemonMessage | undefined, socket: WebSocket): void {
    switch (message?.type) {
      case 'status':
        if (this.#state.name === 'up') break;
        if (message.payload.features?.explicitEventSubscriptions) socket.send(subscribeFrame());
        else this.#gain();
        break;
      case 'session.events.set_subscription.response':
        if (message.payload.error) socket.terminate();
        else this.#gain();
        break;
      case 'agent_permission_request': {
        const { agentId, request } = message.payload;
        const watch = this.#watches.get(request.metadata.toolCallId);
        if (watch && agentId === this.#launch.agentId) watch.requestId = request.id;
        break;
      }
      case 'agent_permission_resolved': {
        const { agentId, requestId, resolution } = message.payload;
        const watch = [...this.#watches.values()].find((watched) => watched.requestId === requestId);
        if (watch && agentId === this.#launch.agentId) watch.resolution ??= resolution;
        this.changed.emit();
      }
    }
  }

  #gain(): void {
    log.info('linked to Paseo');
    this.#retryMs = FIRST_RETRY_MS;
    this.#enter({ name: 'up' });
  }

  #lose(cause: string): void {
    if (this.#retryMs === FIRST_RETRY_MS) log.info(`no link to Paseo: ${cause}`);
    this.#retry = setTimeout(() => this.#connect(), this.#retryMs).unref();
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    this.#enter({ name: 'down', cause });
  }

  #enter(state: LinkState): void {
    this.#state = state;
    this.changed.emit();
  }
}
