import { render } from 'preact';
import { App } from './app.tsx';
import { RemoteList } from './remote/remote-list.ts';

render(<App list={new RemoteList()} />, document.body);
