import type { VNode } from 'preact';
import type { ListedSession } from '../../protocol.ts';
import type { RemoteList } from '../remote/remote-list.ts';
import type { Route } from '../state/route.ts';

export const STATE_NAMES: Record<ListedSession['state'], string> = {
  waiting: 'Waiting for you',
  working: 'Working',
  idle: 'Idle',
  ended: 'Ended',
};

export const UNTITLED = 'New session';

const GROUPS: { heading: string; states: ListedSession['state'][] }[] = [
  { heading: 'Waiting for you', states: ['waiting'] },
  { heading: 'Live', states: ['working', 'idle'] },
  { heading: 'Recent', states: ['ended'] },
];

export function SessionList({ list, selected }: { list: RemoteList; selected: Route }): VNode {
  const { sessions, problems } = list.listing ?? { sessions: [], problems: [] };
  return (
    <nav class="sessions" aria-label="Sessions">
      <header class="brand">
        <img src="icon.svg" alt="" width="26" height="26" />
        Tandem
      </header>
      {list.offline && <Reconnecting />}
      <div class="session-groups">
        {GROUPS.map(({ heading, states }) => {
          const members = sessions.filter(({ state }) => states.includes(state));
          return (
            members.length > 0 && (
              <section key={heading} aria-label={heading}>
                <h2>{heading}</h2>
                {members.map((session) => (
                  <Row key={session.id} session={session} current={session.id === selected} />
                ))}
              </section>
            )
          );
        })}
        {list.listing && sessions.length === 0 && (
          <p class="placeholder">
            No sessions yet. Start one in your editor or with <code>tandem run</code>, and it appears here.
          </p>
        )}
        {problems.map((problem) => (
          <p key={problem} class="notice warning">
            {problem}
          </p>
        ))}
      </div>
    </nav>
  );
}

export function Reconnecting(): VNode {
  return (
    <p class="banner warning reconnecting" role="status">
      <span>
        Reconnecting… Is <code>tandem web</code> running?
      </span>
    </p>
  );
}

function Row({ session, current }: { session: ListedSession; current: boolean }): VNode {
  const { id, title, cwd, state, asks, usedAt } = session;
  return (
    <a class={`session-row ${state}`} href={`#${id}`} aria-current={current ? 'page' : undefined}>
      <span class="row-title">{title || UNTITLED}</span>
      {asks && <span class="row-asks">{asks}</span>}
      <span class="row-facts">
        <Folder path={cwd} />
        {state !== 'waiting' && <span class={`state ${state}`}>{usedAt ? when(usedAt) : STATE_NAMES[state]}</span>}
      </span>
    </a>
  );
}

/** The last name tells projects apart, and is all that fits on a phone. */
export function Folder({ path }: { path: string }): VNode {
  return (
    <span class="folder" title={path}>
      {path.split('/').at(-1) || path}
    </span>
  );
}

function when(time: number): string {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(undefined, { timeStyle: 'short' })
    : date.toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}
