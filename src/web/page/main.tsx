import { render } from 'preact';
import { App } from './app.tsx';
import { followNotificationTaps } from './push/notifications.ts';
import { ListContext, RemoteList } from './remote/remote-list.ts';

followNotificationTaps();
render(
  <ListContext.Provider value={new RemoteList()}>
    <App />
  </ListContext.Provider>,
  document.body,
);
