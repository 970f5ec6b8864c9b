import type { ListedSession, ListMessage, SessionListing } from '../../protocol.ts';
import { Observable } from '../state/observable.ts';
import { Link } from './link.ts';

/** The user's sessions, kept current by the server. */
export class RemoteList extends Observable {
  /** Unset until the server has first spoken. */
  listing: SessionListing | undefined;
  offline = false;
  #build: string | undefined;

  constructor() {
    super();
    new Link<ListMessage>({
      path: '/list',
      receive: ({ build, listing }) => {
        this.#build ??= build;
        if (build !== this.#build) location.reload();
        this.listing = listing;
        this.offline = false;
        this.changed();
      },
      lost: () => {
        this.offline = true;
        this.changed();
      },
    });
  }

  get waiting(): ListedSession[] {
    return this.listing?.sessions.filter(({ state }) => state === 'waiting') ?? [];
  }
}
