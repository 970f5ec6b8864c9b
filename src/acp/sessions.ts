import { randomUUID } from 'node:crypto';
import type { NewSessionResponse } from '@agentclientprotocol/sdk';
import { TandemError } from '../lib/errors.ts';
import type { SessionOptions, SessionSpec } from '../model/session.ts';
import type { ShowMenu } from './cards/buttons.ts';
import type { Client } from './client.ts';
import type { Pickers } from './pickers.ts';
import { AcpSession } from './session.ts';
import { type SetupRequest, setupFrom } from './spec.ts';

/** The sessions that one client has open. */
export class Sessions {
  readonly #client: Client;
  readonly #options: SessionOptions;
  readonly #showMenu: ShowMenu;
  readonly #open = new Map<string, AcpSession>();

  constructor(client: Client, options: SessionOptions, showMenu: ShowMenu) {
    this.#client = client;
    this.#options = options;
    this.#showMenu = showMenu;
  }

  find(sessionId: string): AcpSession | undefined {
    return this.#open.get(sessionId);
  }

  get(sessionId: string): AcpSession {
    const session = this.find(sessionId);
    if (session) return session;
    throw new TandemError('not-found', `Session ${sessionId} is not open here. Load it, or start a new one.`);
  }

  async create(request: SetupRequest): Promise<NewSessionResponse> {
    const id = randomUUID();
    const spec: SessionSpec = { ...this.#options, ...setupFrom(request), id, start: 'soon' };
    return { sessionId: id, ...(await this.#add(spec, { replay: false })) };
  }

  async close(sessionId: string): Promise<void> {
    const session = this.find(sessionId);
    this.#open.delete(sessionId);
    await session?.close();
  }

  async leaveAll(): Promise<void> {
    await Promise.all([...this.#open.values()].map((session) => session.leave()));
  }

  async #add(spec: SessionSpec, how: { replay: boolean }): Promise<Pickers> {
    const session = new AcpSession(spec, this.#client, this.#showMenu);
    this.#open.set(spec.id, session);
    try {
      return await session.open(how);
    } catch (error) {
      this.#open.delete(spec.id);
      throw error;
    }
  }
}
