import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { shortSessionId } from '../../../model/session.ts';
import { ChangesTab } from '../changes/changes-tab.tsx';
import { Conversation } from '../chat/conversation.tsx';
import { LeftBehind } from '../chat/left-behind.tsx';
import { BackgroundList, TaskList } from '../chat/task-lists.tsx';
import { Composer } from '../composer/composer.tsx';
import { Reconnecting } from '../controls/messages.tsx';
import { closeNotifications } from '../push/notifications.ts';
import { useList } from '../remote/remote-list.ts';
import { RemoteSession } from '../remote/remote-session.ts';
import { Draft, NEW_SESSION } from '../state/draft.ts';
import { usePageVisible } from '../state/hooks.ts';
import { useObserved } from '../state/observable.ts';
import { SCREENS } from '../state/route.ts';
import { useStored } from '../state/stored.ts';
import { TerminalTab } from '../terminal/terminal-tab.tsx';
import { SessionHeader, type Tab } from './session-header.tsx';

export function SessionPane({ id, cardId }: { id: string; cardId: string | undefined }): VNode {
  const listed = useList().sessions.find((other) => other.id === id);
  const [plainText, setPlainText] = useStored('plain-text');
  const chatView = plainText ? 'chat' : 'cards';
  const [session] = useState(() => new RemoteSession(id, chatView));
  useObserved(session);
  useObserved(session.cardDrafts);
  useLayoutEffect(() => () => session.close(), [session]);

  const [chosenTab, setTab] = useState<Tab>('chat');
  const tab = chosenTab === 'terminal' && !session.status ? 'chat' : chosenTab;
  // Opening the terminal starts Claude, so a session that comes back must not do so by itself.
  useLayoutEffect(() => setTab(tab), [tab]);
  useLayoutEffect(() => setTab('chat'), [cardId]);

  const isLooking = usePageVisible();
  const view = isLooking && tab === 'terminal' ? 'terminal' : chatView;
  useLayoutEffect(() => session.setView(view), [session, view]);
  // At once, as a phone stops a page soon after it is put away.
  useLayoutEffect(() => {
    session.tell({ type: 'looking', isLooking });
    if (isLooking) void closeNotifications(id);
  }, [isLooking, session.joinings]);

  // A message that was refused because a plain claude had the conversation can go once that has quit.
  const isElsewhere = listed?.state === 'elsewhere';
  useEffect(() => (isElsewhere ? () => session.report(undefined) : undefined), [isElsewhere]);

  return (
    <main class="pane">
      <SessionHeader
        session={session}
        listed={listed}
        tab={tab}
        onTab={setTab}
        plainText={Boolean(plainText)}
        onPlainText={(on) => setPlainText(on ? 'on' : '')}
      />
      <Banners session={session} isElsewhere={isElsewhere} />
      {/* Chat and Changes stay in place under another tab, which keeps where they were scrolled to. */}
      <div class="panels">
        <div role="tabpanel" aria-label="Chat" inert={tab !== 'chat'}>
          <Conversation session={session} cardId={cardId} />
          <footer class="dock">
            <LeftBehind session={session} />
            <BackgroundList session={session} />
            <TaskList tasks={session.timeline.tasks} />
            <Composer session={session} />
          </footer>
        </div>
        <ChangesTab session={session} isShown={isLooking && tab === 'changes'} onChat={() => setTab('chat')} />
        {view === 'terminal' && <TerminalTab session={session} />}
      </div>
    </main>
  );
}

function Banners({ session, isElsewhere }: { session: RemoteSession; isElsewhere: boolean }): VNode {
  const { phase, problem, hasDied, hasConversation, draft } = session;
  const startAnew = (): void => {
    new Draft(NEW_SESSION).add(draft);
    draft.clear();
    location.assign(`#${SCREENS.newSession}`);
  };
  const failed = phase === 'failed';
  return (
    <>
      {phase === 'offline' && <Reconnecting />}
      {isElsewhere && (
        <p class="banner warning" role="status">
          <span>
            A plain <code>claude</code> has this conversation open. To bring it here, type <code>/exit</code> there.
            Then send a message, or run <code>tandem attach {shortSessionId(session.id)}</code>.
          </span>
        </p>
      )}
      {phase === 'ended' && !hasConversation && (
        <p class="banner warning" role="status">
          <span>This session ended before it had a conversation.</span>
          <button type="button" onClick={startAnew}>
            Start anew
          </button>
        </p>
      )}
      {phase === 'ended' && hasDied && hasConversation && (
        <p class="banner warning" role="alert">
          <span>This session was cut off, by a crash or a shutdown. The conversation is kept.</span>
          <button type="button" onClick={() => session.act({ type: 'resume' })}>
            Go on
          </button>
        </p>
      )}
      {problem && (
        <p class="banner error" role="alert">
          <span>{problem}</span>
          <button type="button" onClick={() => (failed ? session.retry() : session.report(undefined))}>
            {failed ? 'Try again' : 'Dismiss'}
          </button>
        </p>
      )}
    </>
  );
}
