import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import { NewSessionScreen } from './home/new-session.tsx';
import { SessionList } from './home/session-list.tsx';
import { SettingsScreen } from './home/settings.tsx';
import { SessionPane } from './pane/session-pane.tsx';
import { followNotificationTaps, renewPush } from './push/notifications.ts';
import { ListContext, RemoteList, useList } from './remote/remote-list.ts';
import { SCREENS, useRoute } from './state/route.ts';

/** On iOS the keyboard covers the page instead of making it smaller, so the page fits itself into what is left. */
function fitVisibleArea(): void {
  if (!visualViewport || visualViewport.scale > 1.01) return;
  document.body.style.setProperty('--visible-height', `${visualViewport.height}px`);
  document.body.style.setProperty('--visible-top', `${visualViewport.offsetTop}px`);
}

for (const change of ['resize', 'scroll']) visualViewport?.addEventListener(change, fitVisibleArea);
followNotificationTaps();
render(
  <ListContext.Provider value={new RemoteList()}>
    <App />
  </ListContext.Provider>,
  document.body,
);

function App(): VNode {
  const list = useList();
  const { listing, sessions, waiting } = list;
  const [route, beginAt] = useRoute();
  const [wanted = '', cardId] = route?.split('/') ?? [];
  // A link may give only the first characters of an id, as "tandem ls" prints them.
  const [match, rival] = sessions.filter(({ id }) => wanted && id.startsWith(wanted));
  const place = match && !rival ? match.id : wanted;

  useLayoutEffect(() => {
    const [only, another] = waiting;
    if (listing && route === undefined) beginAt(only && !another ? only.id : null);
  }, [listing, route]);

  useLayoutEffect(() => {
    document.title = waiting.length > 0 ? `(${waiting.length}) Tandem` : 'Tandem';
  }, [waiting.length]);

  useEffect(() => void (list.isConnected && renewPush(list).catch(() => undefined)), [list.isConnected]);

  const screen = (): VNode => {
    if (place === SCREENS.newSession) return <NewSessionScreen />;
    if (place === SCREENS.settings) return <SettingsScreen />;
    if (place) return <SessionPane key={place} id={place} cardId={cardId} />;
    return (
      <main class="pane">
        <p class="placeholder">{sessions.length > 0 ? 'Choose a session.' : ''}</p>
      </main>
    );
  };
  return (
    <div class={place ? 'app has-screen' : 'app'}>
      <SessionList selected={place} />
      {screen()}
    </div>
  );
}
