import { messageOf } from '../../../lib/errors.ts';
import type { SessionEvent } from '../../../model/events.ts';
import type { SessionStatus, View } from '../../../model/session.ts';
import type { ResultOf, SessionCommand } from '../../protocol/commands.ts';
import type { SessionMessage } from '../../protocol/messages.ts';
import { CardDrafts } from '../state/card-drafts.ts';
import { Draft } from '../state/draft.ts';
import { Observable } from '../state/observable.ts';
import { Link } from './link.ts';
import { Outbox } from './outbox.ts';
import { Timeline } from './timeline.ts';

export type Phase = 'loading' | 'live' | 'ended' | 'offline' | 'failed';

export interface TerminalListener {
  output(data: string): void;
  exit(): void;
}

/** The session that the page shows: its conversation as the server tells it, and the way to act on it. */
export class RemoteSession extends Observable {
  readonly id: string;
  readonly draft: Draft;
  readonly cardDrafts: CardDrafts;
  readonly outbox: Outbox;
  phase: Phase = 'loading';
  timeline = new Timeline();
  /** Unset for a session that has ended. */
  status: SessionStatus | undefined;
  /** It has ended because its host was killed or crashed. */
  hasDied = false;
  /** The last thing that went wrong, until the user does something else or the page joins anew. */
  problem: string | undefined;
  /** Goes up at each joining, after which a terminal has to be opened anew. */
  joinings = 0;
  terminal: TerminalListener | undefined;

  readonly #link: Link<SessionMessage>;
  /** The page is a new viewer at each joining. */
  readonly #viewerIds = new Set<string>();
  #view: View;
  #cursor: string | undefined;
  #incoming = new Timeline();
  #frame: number | undefined;

  constructor(id: string, view: View) {
    super();
    this.id = id;
    this.#view = view;
    this.#link = new Link({
      path: '/session',
      query: () => ({ id, view: this.#view, ...(this.#cursor && { cursor: this.#cursor }) }),
      receive: (message) => this.#receive(message),
      lost: () => this.#lose(),
    });
    this.draft = new Draft(id);
    this.cardDrafts = new CardDrafts(id);
    this.outbox = new Outbox({
      sessionId: id,
      request: (command) => this.request(command),
      giveBack: (message, reason) => {
        this.draft.add(message);
        this.report(
          `${reason} Your message is back in the box${message.lostImages ? ', but without its images' : ''}.`,
        );
      },
    });
    for (const part of [this.cardDrafts, this.outbox]) part.subscribe(() => this.changed());
  }

  get isConnected(): boolean {
    return this.phase === 'live' || this.phase === 'ended';
  }

  /** Rejects with a message for the user. */
  request<Asked extends SessionCommand>(command: Asked): Promise<ResultOf<Asked>> {
    return this.#link.request(command);
  }

  /** For a command that has no place of its own to show a failure. */
  async act(command: SessionCommand): Promise<void> {
    this.report(undefined);
    await this.request(command).catch((error: unknown) => this.report(messageOf(error)));
  }

  /** For a command that the next joining makes up for. */
  tell(command: SessionCommand): void {
    this.request(command).catch(() => undefined);
  }

  report(problem: string | undefined): void {
    this.problem = problem;
    this.changed();
  }

  setView(view: View): void {
    this.#view = view;
    this.tell({ type: 'view', view });
  }

  retry(): void {
    this.problem = undefined;
    this.#link.reconnect();
  }

  close(): void {
    this.#link.close();
  }

  #receive(message: SessionMessage): void {
    switch (message.type) {
      case 'history':
        for (const event of message.events) this.#incoming.add(event);
        return;
      case 'terminal-output':
        this.terminal?.output(message.data);
        return;
      case 'terminal-exit':
        this.terminal?.exit();
        return;
      case 'loaded':
        [this.timeline, this.#incoming] = [this.#incoming, new Timeline()];
        this.status = message.live?.status;
        this.#cursor = message.live?.cursor;
        this.#arrive(message.live?.viewerId);
        break;
      case 'resumed':
        this.#arrive(message.viewerId);
        break;
      case 'event':
        this.#take(message.event);
        this.#cursor = message.cursor;
        break;
      case 'ended':
        this.#end();
        break;
      case 'died':
        this.hasDied = true;
        break;
      case 'failed':
        this.#end();
        this.phase = 'failed';
        this.problem = message.message;
        this.outbox.catchUp(this.timeline.returned);
    }
    this.#drawSoon();
  }

  #take(event: SessionEvent): void {
    if (event.type === 'status') this.status = event.status;
    if (event.type === 'turn-end') this.outbox.forgetTaken();
    if (event.type === 'message-returned' && this.outbox.isOwn(event.messageId)) {
      const { messageId, reason } = event;
      const shown = this.timeline.entries.findLast((entry) => entry.type === 'user' && entry.messageId === messageId);
      if (shown?.type === 'user') this.outbox.giveBack({ messageId, text: shown.text, images: shown.images }, reason);
    }
    const isOthers = event.type === 'card-closed' && event.viewerId && !this.#viewerIds.has(event.viewerId);
    this.timeline.add(isOthers ? { ...event, outcome: `From another viewer: ${event.outcome}` } : event);
  }

  /** As a viewer, or without `viewerId` as the reader of a session that has ended. */
  #arrive(viewerId: string | undefined): void {
    this.problem = undefined;
    this.hasDied = false;
    this.outbox.catchUp(this.timeline.returned);
    if (!this.status) this.outbox.forgetTaken();
    if (viewerId === undefined) this.#end();
    else {
      this.#viewerIds.add(viewerId);
      this.phase = 'live';
      this.joinings++;
      // The view may have changed while the socket was still opening.
      this.setView(this.#view);
    }
  }

  #end(): void {
    this.phase = 'ended';
    this.status = undefined;
    this.#cursor = undefined;
    this.timeline.close();
  }

  #lose(): void {
    this.phase = 'offline';
    this.#incoming = new Timeline();
    this.#drawSoon();
  }

  /** A burst of events is drawn once. */
  #drawSoon(): void {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      this.changed();
    });
  }
}
