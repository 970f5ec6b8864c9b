import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { fitsSearch } from '../../../model/session-name.ts';
import { formatCost } from '../../../model/tokens.ts';
import { isLive, type ListedSession } from '../../protocol/messages.ts';
import { Icon } from '../controls/icons.tsx';
import { Reconnecting } from '../controls/messages.tsx';
import { nameOf, Place, STATE_NAMES } from '../controls/session-facts.tsx';
import { useList } from '../remote/remote-list.ts';
import { SCREENS } from '../state/route.ts';
import { ManageDialog } from './manage-dialog.tsx';

/** The server reads old conversations for a search, so it is asked only at a pause in the typing. */
const SEARCH_AFTER_MS = 250;

const GROUPS = ['Waiting for you', 'Cut off', 'Live', 'Recent'] as const;

interface Props {
  session: ListedSession;
  current: boolean;
  onManage(): void;
}

function groupOf(session: ListedSession): (typeof GROUPS)[number] {
  if (session.cutOff) return 'Cut off';
  if (session.state === 'waiting') return 'Waiting for you';
  return isLive(session) ? 'Live' : 'Recent';
}

export function SessionList({ selected }: { selected: string }): VNode {
  const list = useList();
  const [typed, setTyped] = useState('');
  const [managed, setManaged] = useState<ListedSession>();
  const search = typed.trim();
  const found = list.found.search === search ? list.found.sessions : undefined;
  // Until the server has searched what was said, the words are looked for in what the rows show.
  const sessions = search
    ? list.sessions.flatMap((session) => {
        const hit = found?.find(({ id }) => id === session.id);
        return hit || fitsSearch(session, search) ? { ...session, match: hit?.match } : [];
      })
    : (list.listing?.sessions ?? []);
  useEffect(() => {
    if (!search) return;
    // Without an answer, the sessions that are listed are still searched.
    const timer = setTimeout(() => list.search(search).catch(() => undefined), SEARCH_AFTER_MS);
    return () => clearTimeout(timer);
  }, [search, list.edits, list.offline]);
  // On a phone the list is then hidden, and its dialog would keep the rest of the page inert.
  useEffect(() => setManaged(undefined), [selected]);

  return (
    <nav class="sessions" aria-label="Sessions">
      <header class="brand">
        <img src="icon.svg" alt="" width="26" height="26" />
        <span>Tandem</span>
        <a class="icon-button" href={`#${SCREENS.settings}`} aria-label="Settings">
          <Icon name="settings" />
        </a>
      </header>
      {list.offline && <Reconnecting />}
      <input
        type="search"
        aria-label="Search sessions"
        placeholder="Search"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <div class="session-groups">
        {GROUPS.map((heading) => {
          const members = sessions.filter((session) => groupOf(session) === heading);
          return (
            members.length > 0 && (
              <section key={heading} aria-label={heading}>
                <h2>{heading}</h2>
                {members.map((session) => (
                  <SessionRow
                    key={session.id}
                    session={session}
                    current={session.id === selected}
                    onManage={() => setManaged(session)}
                  />
                ))}
              </section>
            )
          );
        })}
        {list.listing && sessions.length === 0 && (
          <p class="placeholder">
            {search
              ? found || list.offline
                ? 'No session fits this search.'
                : 'Searching…'
              : 'No sessions yet. Start one here, in your editor or in a terminal.'}
          </p>
        )}
        {list.listing?.problems.map((problem) => (
          <p key={problem} class="notice warning">
            {problem}
          </p>
        ))}
      </div>
      <button type="button" class="primary new-session" onClick={() => location.assign(`#${SCREENS.newSession}`)}>
        <Icon name="plus" /> New session
      </button>
      {managed && <ManageDialog session={managed} onClose={() => setManaged(undefined)} />}
    </nav>
  );
}

function SessionRow({ session, current, onManage }: Props): VNode {
  const { id, state, asks, usedAt } = session;
  return (
    <div class={`session-row ${state}`}>
      <a href={`#${id}`} aria-current={current ? 'page' : undefined}>
        <span class="row-title">{nameOf(session)}</span>
        {asks && <span class="row-asks">{asks}</span>}
        {session.cutOff && <span class="row-asks">{session.cutOff}</span>}
        {session.match && <span class="row-match">{session.match}</span>}
        <span class="row-facts">
          <Place {...session} />
          {session.costUsd ? (
            <span class="state" title="Claude Code's estimate">
              ≈{formatCost(session.costUsd)}
            </span>
          ) : null}
          {state !== 'waiting' && (
            <span class={`state ${state}`}>{state === 'ended' && usedAt ? when(usedAt) : STATE_NAMES[state]}</span>
          )}
        </span>
      </a>
      <button type="button" class="icon-button" aria-label={`Manage ${nameOf(session)}`} onClick={onManage}>
        <Icon name="more" />
      </button>
    </div>
  );
}

function when(time: number): string {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(undefined, { timeStyle: 'short' })
    : date.toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}
