import { setTimeout as sleep } from 'node:timers/promises';
import { listSessions, listStoredSessions, type SessionEntry, searchSessions } from '../../../host/client/listing.ts';
import { liveSessionIds } from '../../../host/registry.ts';
import { inMainCheckout } from '../../../lib/git/repository.ts';
import { identify } from '../../../lib/processes.ts';
import { Emitter } from '../../../lib/waiting.ts';
import { describeActivity } from '../../../model/outcomes.ts';
import { peekRecord } from '../../../store/session-record.ts';
import type { ListedSession, SessionListing } from '../../protocol/messages.ts';

/** Hosts tell only their viewers of a change, and a viewer would keep every session alive. So the list asks. */
const POLL_MS = 1000;
/** Ended sessions change when a live one comes or goes, and otherwise only through a plain `claude`. */
const RECENT_POLL_MS = 15_000;
const MAX_RECENT = 20;
const MAX_FOUND = 50;

/** Keeps the list of the user's sessions, for as long as a page watches it. It joins none of them. */
export class Directory {
  readonly #listed = new Emitter<SessionListing>();
  #watchers = 0;
  #polling = false;
  #recent: { liveIds: string; at: number; entries: SessionEntry[] } | undefined;
  #searched: { at: number; entries: SessionEntry[] } | undefined;

  /** Calls `listener` with every look, changed or not. Returns the function that ends that. */
  watch(listener: (listing: SessionListing) => void): () => void {
    const unsubscribe = this.#listed.on(listener);
    this.#watchers++;
    // A page decides where to open from its first list, so that one is fresh and does not wait for the next poll.
    void this.#look().then(listener);
    if (!this.#polling) void this.#poll();
    return () => {
      unsubscribe();
      this.#watchers--;
    };
  }

  /** As `tandem ls --search`, also among the sessions that are too old to be listed. */
  async search(search: string, signal: AbortSignal): Promise<ListedSession[]> {
    if (!this.#searched || Date.now() - this.#searched.at > RECENT_POLL_MS)
      this.#searched = { at: Date.now(), entries: await listStoredSessions(Number.POSITIVE_INFINITY) };
    const { sessions } = await listSessions({ stored: this.#searched.entries });
    return (await searchSessions(sessions, search, MAX_FOUND, signal)).map(listed);
  }

  /** A stored session has changed. */
  refresh(): void {
    this.#recent = undefined;
    this.#searched = undefined;
  }

  async #poll(): Promise<void> {
    this.#polling = true;
    for (await sleep(POLL_MS); this.#watchers > 0; await sleep(POLL_MS)) this.#listed.emit(await this.#look());
    this.#polling = false;
  }

  async #look(): Promise<SessionListing> {
    const liveIds = liveSessionIds().toSorted().join();
    const recent = this.#recent;
    const holdersRemain = recent?.entries.every(({ pid }) => pid === undefined || identify(pid));
    const known =
      recent?.liveIds === liveIds && holdersRemain && Date.now() - recent.at < RECENT_POLL_MS
        ? recent.entries
        : undefined;
    const { sessions, problems } = await listSessions({ stored: known ?? MAX_RECENT });
    const others = sessions.filter(({ live }) => !live);
    if (recent?.liveIds !== liveIds) this.#searched = undefined;
    if (!known) this.#recent = { liveIds, at: Date.now(), entries: others };
    // A row must not move under a thumb each time that its session does something.
    const live = sessions
      .filter(({ live }) => live)
      .sort((a, b) => Number(b.state === 'waiting') - Number(a.state === 'waiting') || a.id.localeCompare(b.id));
    return { sessions: [...live, ...others].map(listed), problems };
  }
}

function listed({
  id,
  title,
  name,
  cwd,
  branch,
  state,
  updatedAt,
  live,
  cutOff,
  spent,
  match,
}: SessionEntry): ListedSession {
  return {
    id,
    title,
    name,
    cwd,
    project: inMainCheckout(cwd),
    branch,
    state,
    asks: live?.asks,
    isUnbegun: live && peekRecord(id).transcripts.length === 0,
    costUsd: spent?.costUsd,
    match,
    cutOff: cutOff && `Was ${describeActivity(cutOff)}`,
    usedAt: live ? undefined : Date.parse(updatedAt),
  };
}
