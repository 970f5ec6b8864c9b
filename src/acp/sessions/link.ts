import { setImmediate as afterResponse } from 'node:timers/promises';
import { joinSession, openSession } from '../../host/client/open.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import type { FeedPosition, ViewerIdentity } from '../../host/protocol.ts';
import { log } from '../../lib/log.ts';
import { Emitter, Serial } from '../../lib/waiting.ts';
import type { Card } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { Presenter } from './presenter.ts';

export interface Opening {
  replay: boolean;
}

/** Carries a session's events from its host to a presenter. It outlives the host: the next request starts another. */
export class HostLink {
  /** Unset while there is no host. */
  viewer: Viewer | undefined;
  /** The host has ended in the middle of a turn. */
  readonly cutShort = new Emitter();
  readonly #identity: ViewerIdentity;
  readonly #presenter: Presenter;
  readonly #showing = new Serial();
  #spec: SessionSpec;
  #joining: Promise<Viewer> | undefined;
  #following: Promise<void> = Promise.resolve();
  /** The last replay has shown everything before this. */
  #replayed: FeedPosition | undefined;

  constructor(spec: SessionSpec, clientName: string, presenter: Presenter) {
    this.#spec = spec;
    this.#identity = { name: clientName, view: spec.questions === 'text' ? 'chat' : 'cards' };
    this.#presenter = presenter;
  }

  /** Resolves when the host has gone and the client has been told. */
  get ended(): Promise<void> {
    return this.#following;
  }

  async connected(): Promise<Viewer> {
    if (this.viewer) return this.viewer;
    this.#joining ??= this.#join().finally(() => {
      this.#joining = undefined;
    });
    return this.#joining;
  }

  /** Joins, replays if asked, and has `respond` make the response. Some clients drop what is live and comes before it. */
  open<Response>({ replay }: Opening, respond: (viewer: Viewer) => Promise<Response>): Promise<Response> {
    let cards: Card[] = [];
    const response = this.#showing.run(async () => {
      const viewer = await this.connected();
      if (replay) cards = await this.#replay();
      return respond(viewer);
    });
    void this.show(async () => {
      await afterResponse();
      const { viewer } = this;
      if (!viewer) return;
      await this.#presenter.status(viewer.status);
      for (const card of cards) await this.#presenter.live({ type: 'card', card }, viewer);
    });
    return response;
  }

  /** Shows something in its turn among the live events. */
  show(action: () => Promise<void>): Promise<void> {
    return this.#showing.run(action);
  }

  /** The session ends with this unless it has another viewer or is kept alive. */
  async leave(): Promise<void> {
    await this.#joining?.catch(() => undefined);
    const { viewer } = this;
    this.viewer = undefined;
    await viewer?.leave();
    await this.#following;
  }

  async #join(): Promise<Viewer> {
    this.viewer = await openSession(this.#spec, this.#identity);
    this.#following = this.#follow(this.viewer);
    return this.viewer;
  }

  /** Gives the cards that are open where it ends. A second connection reads it, so that open prompts stay open. */
  async #replay(): Promise<Card[]> {
    const past = await joinSession(this.#spec.id, this.#identity);
    try {
      this.#presenter.startOver();
      await past.replay((event) => this.#presenter.stored(event));
      if (past.status.state === 'idle') await this.#presenter.settle('turn');
      this.#replayed = past.position;
      return past.cardsAtJoin;
    } finally {
      await past.leave();
    }
  }

  async #follow(viewer: Viewer): Promise<void> {
    void this.show(() => this.#presenter.joined(viewer));
    try {
      await viewer.follow((event) => this.show(() => this.#relay(event, viewer)));
    } catch (error) {
      log.error('following failed', error);
    }
    const { mode, model, effort, state } = viewer.status;
    const cutShort = this.viewer === viewer && state !== 'idle';
    this.viewer = undefined;
    this.#spec = { ...this.#spec, mode, model, effort, start: 'on-demand' };
    await this.show(() => this.#presenter.settle('session'));
    if (cutShort) this.cutShort.emit();
  }

  async #relay(event: SessionEvent, viewer: Viewer): Promise<void> {
    const { feedId, next } = viewer.position;
    const replayed = this.#replayed?.feedId === feedId && next <= this.#replayed.next;
    if (!replayed || event.type === 'status' || event.type === 'commands') await this.#presenter.live(event, viewer);
  }
}
