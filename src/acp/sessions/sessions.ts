import { randomUUID } from 'node:crypto';
import type { NewSessionResponse } from '@agentclientprotocol/sdk/unstable';
import { splitClaudeArgs, withoutConversation } from '../../claude/process/arguments.ts';
import { withHost } from '../../host/client/connect.ts';
import { invalidInput, messageOf, TandemError } from '../../lib/errors.ts';
import { isFolder } from '../../lib/files.ts';
import type { SessionOptions, SessionSpec } from '../../model/session.ts';
import { forkConversation } from '../../store/history.ts';
import { setArchived } from '../../store/history-list.ts';
import type { ShowMenu } from '../cards/buttons.ts';
import { type Client, sendUpdates } from '../client.ts';
import { plainText } from '../updates/content.ts';
import type { Pickers } from '../updates/pickers.ts';
import { splitChildId } from '../updates/subagents.ts';
import type { Opening } from './link.ts';
import { AcpSession } from './session.ts';
import { type SetupRequest, setupFrom } from './spec.ts';
import { assertExists, deleteSession } from './stored.ts';

type StoredRequest = SetupRequest & { sessionId: string };

/** The sessions that one client has open. */
export class Sessions {
  readonly #client: Client;
  readonly #options: SessionOptions;
  readonly #showMenu: ShowMenu;
  readonly #open = new Map<string, AcpSession>();
  readonly #failures = new Map<string, unknown>();
  /** Arguments such as `--continue` name one conversation, so only the first new session gets them. */
  #nextArgs: string[];

  constructor(client: Client, options: SessionOptions, showMenu: ShowMenu) {
    this.#client = client;
    this.#options = { ...options, claudeArgs: withoutConversation(options.claudeArgs), hasStandingArgs: true };
    this.#showMenu = showMenu;
    this.#nextArgs = options.claudeArgs;
  }

  find(sessionId: string): AcpSession | undefined {
    return this.#open.get(sessionId);
  }

  get(sessionId: string): AcpSession {
    const session = this.find(sessionId);
    if (session) return session;
    const failure = this.#failures.get(sessionId);
    if (failure) {
      const content = { type: 'text', text: plainText(messageOf(failure)) } as const;
      void sendUpdates(this.#client, [{ sessionId, update: { sessionUpdate: 'agent_message_chunk', content } }]);
      throw failure;
    }
    throw new TandemError('not-found', `Session ${sessionId} is not open here. Load it, or start a new one.`);
  }

  /** A client that cannot show an error gets a session all the same, whose prompts say what is wrong. */
  async create(request: SetupRequest): Promise<NewSessionResponse> {
    try {
      return await this.#create(request);
    } catch (error) {
      if (this.#client.can.errors) throw error;
      const sessionId = randomUUID();
      this.#failures.set(sessionId, error);
      return { sessionId };
    }
  }

  async #create(request: SetupRequest): Promise<NewSessionResponse> {
    const setup = setupFrom(request);
    const claudeArgs = this.#nextArgs;
    const id = splitClaudeArgs(claudeArgs, setup.cwd).sessionId ?? randomUUID();
    this.#nextArgs = this.#options.claudeArgs;
    const spec: SessionSpec = { ...this.#options, ...setup, claudeArgs, id, start: 'soon' };
    return { sessionId: id, ...(await this.#openFrom(spec, { replay: false })) };
  }

  /** Joins a live session, or opens a stored one, which starts no Claude until a prompt. */
  async reopen(request: StoredRequest, opening: Opening): Promise<Pickers> {
    const { sessionId: id } = request;
    const setup = setupFrom(request);
    const location = await assertExists(id);
    const cwd =
      'conversation' in location && isFolder(location.conversation.cwd) ? location.conversation.cwd : setup.cwd;
    if (this.find(id)?.shouldRestartFor(setup)) await this.close(id);
    return this.#openFrom({ ...this.#options, ...setup, id, cwd, start: 'on-demand' }, opening);
  }

  async fork(request: StoredRequest & { cursorId?: string | null }): Promise<NewSessionResponse> {
    if (request.cursorId)
      throw invalidInput(
        `A session cannot be forked at the cursor ${request.cursorId}. Fork it whole, and rewind the fork.`,
      );
    // A session that is not live has nothing left to write.
    await withHost(request.sessionId, (host) => host.call('written')).catch(() => undefined);
    const sessionId = await forkConversation(request.sessionId, setupFrom(request).cwd);
    return { sessionId, ...(await this.reopen({ ...request, sessionId }, { replay: false })) };
  }

  async close(sessionId: string): Promise<void> {
    const session = this.find(sessionId);
    this.#open.delete(sessionId);
    await session?.close();
  }

  async delete(sessionId: string): Promise<void> {
    await this.close(sessionId);
    await deleteSession(sessionId);
  }

  async rename(sessionId: string, title: string): Promise<{ title: string }> {
    await assertExists(sessionId);
    const { renameSession } = await import('../../host/client/names.ts');
    return { title: await renameSession(sessionId, title) };
  }

  async archive(sessionId: string, isArchived: boolean): Promise<void> {
    await assertExists(sessionId);
    if (isArchived) await this.close(sessionId);
    setArchived(sessionId, isArchived);
  }

  /** The id may be that of a subagent's session, and then only that subagent is stopped. */
  cancel(sessionId: string): void {
    const { rootId, callId } = splitChildId(sessionId);
    const session = this.find(rootId);
    if (callId === undefined) session?.cancel();
    else session?.cancelSubagent(callId);
  }

  async leaveAll(): Promise<void> {
    await Promise.all([...this.#open.values()].map((session) => session.leave()));
  }

  async #openFrom(spec: SessionSpec, opening: Opening): Promise<Pickers> {
    const session = this.find(spec.id) ?? new AcpSession(spec, this.#client, this.#showMenu);
    this.#open.set(spec.id, session);
    try {
      return await session.open(opening);
    } catch (error) {
      await this.close(spec.id);
      throw error;
    }
  }
}
