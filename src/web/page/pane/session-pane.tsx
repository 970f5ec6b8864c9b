import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { ListedSession } from '../../protocol.ts';
import { Conversation } from '../chat/conversation.tsx';
import { TaskList } from '../chat/task-list.tsx';
import { Composer } from '../composer/composer.tsx';
import { Reconnecting } from '../home/session-list.tsx';
import { RemoteSession } from '../remote/remote-session.ts';
import { useObserved } from '../state/observable.ts';
import { useStored } from '../state/stored.ts';
import { TerminalTab } from '../terminal/terminal-tab.tsx';
import { SessionHeader, type Tab } from './session-header.tsx';

interface Props {
  id: string;
  listed: ListedSession | undefined;
  othersWaiting: number;
}

export function SessionPane({ id, listed, othersWaiting }: Props): VNode {
  const [plainText, setPlainText] = useStored('plain-text');
  const chatView = plainText ? 'chat' : 'cards';
  const [session] = useState(() => new RemoteSession(id, chatView));
  useObserved(session);
  useLayoutEffect(() => () => session.close(), [session]);

  const [chosenTab, setTab] = useState<Tab>('chat');
  const isLive = session.status !== undefined;
  const tab = isLive ? chosenTab : 'chat';
  // Opening the terminal starts Claude, so a session that comes back must not do so by itself.
  useLayoutEffect(() => setTab('chat'), [isLive]);

  const view = useVisible() && tab === 'terminal' ? 'terminal' : chatView;
  useLayoutEffect(() => session.setView(view), [session, view]);

  return (
    <main class="pane">
      <SessionHeader
        session={session}
        listed={listed}
        othersWaiting={othersWaiting}
        tab={tab}
        onTab={setTab}
        plainText={Boolean(plainText)}
        onPlainText={(on) => setPlainText(on ? 'on' : '')}
      />
      {session.phase === 'offline' && <Reconnecting />}
      {session.problem && <Problem session={session} />}
      <div class="panels">
        {/* It stays in place under the terminal, which keeps its scroll position and any half-filled card. */}
        <div class="chat" role="tabpanel" aria-label="Chat" inert={tab !== 'chat'}>
          <Conversation session={session} />
          <footer class="dock">
            <TaskList tasks={session.timeline.tasks} />
            <Composer session={session} />
          </footer>
        </div>
        {view === 'terminal' && <TerminalTab session={session} />}
      </div>
    </main>
  );
}

function Problem({ session }: { session: RemoteSession }): VNode {
  const failed = session.phase === 'failed';
  return (
    <p class="banner error" role="alert">
      <span>{session.problem}</span>
      <button type="button" onClick={() => (failed ? session.retry() : session.report(undefined))}>
        {failed ? 'Try again' : 'Dismiss'}
      </button>
    </p>
  );
}

function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useLayoutEffect(() => {
    const follow = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', follow);
    return () => document.removeEventListener('visibilitychange', follow);
  }, []);
  return visible;
}
