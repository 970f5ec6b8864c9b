import { render } from 'preact';
import { App } from './app.tsx';
import { followNotificationTaps } from './push/notifications.ts';
import { ListContext, RemoteList } from './remote/remote-list.ts';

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
