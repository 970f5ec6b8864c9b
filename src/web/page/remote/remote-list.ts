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
  /** What the last search found, which may be sessions too old for the listing. */
  found: { search: string; sessions: ListedSession[] } = { search: '', sessions: [] };
  /** The answers that this page has forgotten, and can still bring back. */
  forgotten: StoredAnswer[] = [];
  offline = false;
  /** Goes up whenever this page changes something that the listing does not tell of. */
  edits = 0;
  readonly #link: Link<ListMessage>;
  #build: string | undefined;
  #lastSearch = '';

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
    return [...listed, ...this.found.sessions.filter(({ id }) => !listed.some((other) => other.id === id))];
  }

  get waiting(): ListedSession[] {
    return this.sessions.filter(({ state }) => state === 'waiting');
  }

  /** Rejects with a message for the user. */
  request<Asked extends HomeCommand>(command: Asked): Promise<ResultOf<Asked>> {
    return this.#link.request(command);
  }

  async search(search: string): Promise<void> {
    this.#lastSearch = search;
    const sessions = await this.request({ type: 'search', search });
    if (search === this.#lastSearch) this.found = { search, sessions };
    this.changed();
  }

  rename(sessionId: string, name: string): Promise<unknown> {
    return this.#edit({ type: 'rename', sessionId, name });
  }

  removeWorktree(sessionId: string): Promise<string> {
    return this.#edit({ type: 'remove-worktree', sessionId });
  }

  async forget(answer: StoredAnswer): Promise<void> {
    await this.#edit({ type: 'forget', answer });
    this.forgotten = [...this.forgotten, answer];
  }

  async restore(answer: StoredAnswer): Promise<void> {
    await this.#edit({ type: 'restore', answer });
  }

  /** The list is looked at anew also after a refusal, which shows that it was out of date. */
  #edit<Asked extends HomeCommand>(command: Asked): Promise<ResultOf<Asked>> {
    return this.request(command).finally(() => {
      this.edits++;
      this.changed();
    });
  }
}

export const ListContext = createContext<RemoteList | undefined>(undefined);

/** The list, for a component that is drawn again when it changes. */
export function useList(): RemoteList {
  const list = useContext(ListContext) as RemoteList;
  useObserved(list);
  return list;
}
