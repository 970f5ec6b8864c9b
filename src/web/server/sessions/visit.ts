import { stopSession } from '../../../host/client/connect.ts';
import { joinSession, openSession } from '../../../host/client/open.ts';
import type { Viewer } from '../../../host/client/viewer.ts';
import type { ViewerIdentity } from '../../../host/protocol.ts';
import { hasCode, messageOf, TandemError } from '../../../lib/errors.ts';
import { log } from '../../../lib/log.ts';
import { Serial } from '../../../lib/waiting.ts';
import type { SessionOptions, View } from '../../../model/session.ts';
import { findConversation, openElsewhere, type StoredConversation } from '../../../store/history.ts';
import type { Command, SessionListing } from '../../protocol.ts';
import type { PageSocket } from '../http/page-socket.ts';
import type { Deliveries } from './deliveries.ts';
import type { Directory } from './directory.ts';
import { catchUp, relay, sendStored } from './relay.ts';

export interface VisitContext {
  directory: Directory;
  deliveries: Deliveries;
  options: SessionOptions;
}

/** One page's stay on one session: as a viewer while the session lives, and as a reader while it does not. */
export class Visit {
  readonly #page: PageSocket;
  readonly #id: string;
  readonly #context: VisitContext;
  /** Joining, sending and leaving take turns, so that a page has one viewer and a message is not cut off. */
  readonly #turns = new Serial();
  #view: View;
  #viewer: Viewer | undefined;
  #readingOnly = false;

  constructor(page: PageSocket, sessionId: string, view: View, context: VisitContext) {
    this.#page = page;
    this.#id = sessionId;
    this.#view = view;
    this.#context = context;
  }

  start(cursor: string | undefined): void {
    this.#page.serve((command) => this.#perform(command));
    this.#page.lifetime.onEnd(() => this.#leave());
    this.#page.lifetime.onEnd(this.#context.directory.watch((listing) => this.#joinIfResumed(listing)));
    this.#load(cursor);
  }

  get #identity(): ViewerIdentity {
    return { name: 'the web page', view: this.#view, lingers: true };
  }

  #load(cursor?: string): void {
    const load = async (): Promise<void> => {
      if (this.#viewer || this.#page.lifetime.ended) return;
      try {
        await this.#attach(await joinSession(this.#id, this.#identity), cursor);
      } catch (error) {
        if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
        await sendStored(this.#page, await this.#conversation());
        this.#readingOnly = true;
      }
    };
    this.#readingOnly = false;
    this.#turns.run(load).catch((error: unknown) => this.#fail(error));
  }

  #joinIfResumed({ sessions }: SessionListing): void {
    if (this.#readingOnly && sessions.some(({ id, state }) => id === this.#id && state !== 'ended')) this.#load();
  }

  async #attach(viewer: Viewer, cursor?: string): Promise<Viewer> {
    this.#viewer = viewer;
    this.#readingOnly = false;
    const from = await catchUp(this.#page, viewer, cursor).catch(async (error: unknown) => {
      this.#viewer = undefined;
      await viewer.drop();
      throw error;
    });
    relay(this.#page, viewer, from)
      .finally(() => {
        this.#viewer = undefined;
      })
      .then(
        (outcome) => (outcome === 'fell-behind' ? this.#load() : this.#ended()),
        (error: unknown) => this.#fail(error),
      );
    return viewer;
  }

  #ended(): void {
    this.#readingOnly = true;
    void this.#page.send({ type: 'ended' });
  }

  #fail(error: unknown): void {
    if (!(error instanceof TandemError)) log.error('could not show a session', error);
    void this.#page.send({ type: 'failed', message: messageOf(error) });
  }

  async #perform(command: Command): Promise<unknown> {
    switch (command.type) {
      case 'send':
        return this.#context.deliveries.once(command.messageId, () => this.#turns.run(() => this.#send(command.text)));
      case 'reply':
        return this.#live().reply(command.cardId, command.reply);
      case 'cancel':
        return this.#live().cancel();
      case 'mode':
        return this.#live().choose({ mode: command.mode });
      case 'view':
        this.#view = command.view;
        return this.#viewer?.setView(command.view);
      case 'end':
        return stopSession(this.#id);
      case 'terminal-open':
        return this.#live().openTerminal(command.size, {
          output: (data) => void this.#page.send({ type: 'terminal-output', data }),
          exit: () => void this.#page.send({ type: 'terminal-exit' }),
        });
      case 'terminal-resize':
        return this.#live().resize(command.size);
      case 'terminal-input':
        return this.#live().type(command.data);
      case 'terminal-close':
        return this.#live().closeTerminal();
    }
  }

  async #send(text: string): Promise<void> {
    const viewer = this.#viewer ?? (await this.#resume());
    await viewer.steer([{ type: 'text', text }]);
  }

  async #resume(): Promise<Viewer> {
    const conversation = await this.#conversation();
    const { cwd } = conversation;
    const pid = openElsewhere(conversation);
    if (pid)
      throw new TandemError(
        'unavailable',
        `A plain Claude Code (pid ${pid}) has this conversation open. Quit it there, then send this again.`,
      );
    // No editor holds this session, and its work must go on while the phone sleeps.
    const spec = { ...this.#context.options, keepAlive: true, id: this.#id, cwd, start: 'on-demand' } as const;
    return this.#attach(await openSession(spec, this.#identity));
  }

  async #conversation(): Promise<StoredConversation> {
    const conversation = await findConversation(this.#id);
    if (conversation) return conversation;
    throw new TandemError('not-found', 'This session is not live and has no stored conversation. Choose another one.');
  }

  #live(): Viewer {
    if (this.#viewer) return this.#viewer;
    throw new TandemError('not-found', 'This session has ended. Send a message to resume it.');
  }

  /** A glance at the list must not end work in progress, so only an idle session hears the goodbye. */
  #leave(): Promise<void> {
    return this.#turns.run(() => {
      const viewer = this.#viewer;
      return this.#page.saidGoodbye && viewer?.status.state === 'idle' ? viewer.leave() : viewer?.drop();
    });
  }
}
