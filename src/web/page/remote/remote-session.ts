import { messageOf, TandemError } from '../../../lib/errors.ts';
import type { SessionStatus, View } from '../../../model/session.ts';
import type { Command, SessionMessage } from '../../protocol.ts';
import { Observable } from '../state/observable.ts';
import { Link } from './link.ts';
import { Timeline } from './timeline.ts';

export type Phase = 'loading' | 'live' | 'ended' | 'offline' | 'failed';

export interface TerminalListener {
  output(data: string): void;
  exit(): void;
}

/** The session that the page shows: its conversation as the server tells it, and the way to act on it. */
export class RemoteSession extends Observable {
  readonly id: string;
  phase: Phase = 'loading';
  timeline = new Timeline();
  /** Unset for a session that has ended. */
  status: SessionStatus | undefined;
  /** The last thing that went wrong, until it is dismissed. */
  problem: string | undefined;
  /** Goes up at each joining, after which a terminal has to be opened anew. */
  joinings = 0;
  terminal: TerminalListener | undefined;

  readonly #link: Link<SessionMessage>;
  readonly #requests = new Map<number, (failure?: Error) => void>();
  #lastRequest = 0;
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
  }

  /** Rejects with a message for the user. */
  request(command: Command): Promise<void> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastRequest;
      if (this.#link.send({ id, command }))
        this.#requests.set(id, (failure) => (failure ? reject(failure) : resolve()));
      else reject(disconnected());
    });
  }

  /** For a command that has no place of its own to show a failure. */
  act(command: Command): void {
    this.request(command).catch((error: unknown) => this.report(messageOf(error)));
  }

  /** For a command that the next joining makes up for. */
  tell(command: Command): void {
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
      case 'done':
        this.#settle(message.id, message.failure && new TandemError(message.failure.code, message.failure.message));
        return;
      case 'loaded':
        [this.timeline, this.#incoming] = [this.#incoming, new Timeline()];
        this.status = message.live?.status;
        this.#cursor = message.live?.cursor;
        if (message.live) this.#join();
        else this.#end();
        break;
      case 'resumed':
        this.#join();
        break;
      case 'event':
        this.timeline.add(message.event);
        if (message.event.type === 'status') this.status = message.event.status;
        this.#cursor = message.cursor;
        break;
      case 'ended':
        this.#end();
        break;
      case 'failed':
        this.#end();
        this.phase = 'failed';
        this.problem = message.message;
    }
    this.#drawSoon();
  }

  #join(): void {
    if (this.phase === 'failed') this.problem = undefined;
    this.phase = 'live';
    this.joinings++;
    // The view may have changed while the socket was still opening.
    this.setView(this.#view);
  }

  #end(): void {
    this.phase = 'ended';
    this.status = undefined;
    this.#cursor = undefined;
    this.timeline.cards = [];
  }

  #lose(): void {
    this.phase = 'offline';
    this.#incoming = new Timeline();
    for (const id of this.#requests.keys()) this.#settle(id, disconnected());
    this.#drawSoon();
  }

  #settle(id: number, failure: Error | undefined): void {
    this.#requests.get(id)?.(failure);
    this.#requests.delete(id);
  }

  /** A burst of events is drawn once. */
  #drawSoon(): void {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      this.changed();
    });
  }
}

function disconnected(): TandemError {
  return new TandemError('unavailable', 'The connection to Tandem was lost. Try again once it is back.');
}
