import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { StoredAnswer } from '../../../model/questions.ts';
import type { HomeCommand, ResultOf } from '../../protocol/commands.ts';
import type { ListedSession, ListMessage, SessionListing } from '../../protocol/messages.ts';
import { Observable, useObserved } from '../state/observable.ts';
import { Link } from './link.ts';

/** The user's sessions, kept current by the server, and the way to all that is about no one session. */
export class RemoteList extends Observable {
  /** Unset until the server has first spoken. */
  listing: SessionListing | undefined;
  /** What the last search found among sessions too old for the listing. */
  found: ListedSession[] = [];
  offline = false;
  /** Goes up whenever this page changes something that the listing does not tell of. */
  edits = 0;
  readonly #link: Link<ListMessage>;
  #build: string | undefined;

  constructor() {
    super();
    this.#link = new Link<ListMessage>({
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

  get isConnected(): boolean {
    return this.listing !== undefined && !this.offline;
  }

  get sessions(): ListedSession[] {
    const listed = this.listing?.sessions ?? [];
    return [...listed, ...this.found.filter(({ id }) => !listed.some((other) => other.id === id))];
  }

  get waiting(): ListedSession[] {
    return this.sessions.filter(({ state }) => state === 'waiting');
  }

  /** Rejects with a message for the user. */
  request<Asked extends HomeCommand>(command: Asked): Promise<ResultOf<Asked>> {
    return this.#link.request(command);
  }

  async search(search: string): Promise<void> {
    this.found = await this.request({ type: 'search', search });
    this.changed();
  }

  rename(sessionId: string, name: string): Promise<void> {
    return this.#edit({ type: 'rename', sessionId, name });
  }

  forget({ question, project }: StoredAnswer): Promise<void> {
    return this.#edit({ type: 'forget', question, project });
  }

  async #edit(command: HomeCommand): Promise<void> {
    await this.request(command);
    this.edits++;
    this.changed();
  }
}

export const ListContext = createContext<RemoteList | undefined>(undefined);

/** The list, for a component that is drawn again when it changes. */
export function useList(): RemoteList {
  const list = useContext(ListContext) as RemoteList;
  useObserved(list);
  return list;
}
