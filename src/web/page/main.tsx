import { render } from 'preact';
import { App } from './app.tsx';
import { RemoteList } from './state/remote-list.ts';

render(<App list={new RemoteList()} />, document.body);
