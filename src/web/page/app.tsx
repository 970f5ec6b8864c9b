import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { SessionList } from './home/session-list.tsx';
import { SessionPane } from './pane/session-pane.tsx';
import type { RemoteList } from './remote/remote-list.ts';
import { useObserved } from './state/observable.ts';
import { useRoute } from './state/route.ts';

export function App({ list }: { list: RemoteList }): VNode {
  useObserved(list);
  const [wanted, beginAt] = useRoute();
  const { listing, waiting } = list;
  // A link may give only the first characters of an id, as "tandem ls" prints them.
  const [match, rival] = listing?.sessions.filter(({ id }) => wanted && id.startsWith(wanted)) ?? [];
  const route = match && !rival ? match.id : wanted;

  useLayoutEffect(() => {
    const [only, another] = waiting;
    if (listing && route === undefined) beginAt(only && !another ? only.id : null);
  }, [listing, route]);

  useLayoutEffect(() => {
    document.title = waiting.length > 0 ? `(${waiting.length}) Tandem` : 'Tandem';
  }, [waiting.length]);

  return (
    <div class={route ? 'app has-session' : 'app'}>
      <SessionList list={list} selected={route} />
      {route ? (
        <SessionPane
          key={route}
          id={route}
          listed={listing?.sessions.find(({ id }) => id === route)}
          othersWaiting={waiting.filter(({ id }) => id !== route).length}
        />
      ) : (
        <main class="pane">
          <p class="placeholder">{listing?.sessions.length ? 'Choose a session.' : ''}</p>
        </main>
      )}
    </div>
  );
}
