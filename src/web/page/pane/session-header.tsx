import type { VNode } from 'preact';
import type { ListedSession } from '../../protocol.ts';
import { Icon } from '../controls/icons.tsx';
import { Folder, STATE_NAMES, UNTITLED } from '../home/session-list.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import { LIST_HREF } from '../state/route.ts';

export type Tab = 'chat' | 'terminal';

const TAB_NAMES: Record<Tab, string> = { chat: 'Chat', terminal: 'Terminal' };

interface MenuProps {
  session: RemoteSession;
  plainText: boolean;
  onPlainText(on: boolean): void;
}

interface Props extends MenuProps {
  listed: ListedSession | undefined;
  othersWaiting: number;
  tab: Tab;
  onTab(tab: Tab): void;
}

export function SessionHeader({ listed, othersWaiting, tab, onTab, ...menu }: Props): VNode {
  const { status, phase } = menu.session;
  const state = status?.state ?? (phase === 'ended' ? 'ended' : undefined);
  const folder = status?.cwd ?? listed?.cwd;
  const tabButton = (name: Tab): VNode => (
    <button type="button" role="tab" id={`${name}-tab`} aria-selected={tab === name} onClick={() => onTab(name)}>
      {TAB_NAMES[name]}
    </button>
  );
  return (
    <header class="session-header">
      <a class="back" href={LIST_HREF} aria-label={othersWaiting ? `Sessions, ${othersWaiting} waiting` : 'Sessions'}>
        <Icon name="back" />
        {othersWaiting > 0 && <span class="badge">{othersWaiting}</span>}
      </a>
      <div class="heading">
        <h1>{status?.title || listed?.title || (status ? UNTITLED : 'Session')}</h1>
        <p class="row-facts">
          {folder && <Folder path={folder} />}
          <span class={`state ${state}`} role="status">
            {state && (state === 'waiting' ? 'Waiting' : STATE_NAMES[state])}
          </span>
        </p>
      </div>
      {status && (
        <div class="tabs" role="tablist">
          {tabButton('chat')}
          {tabButton('terminal')}
        </div>
      )}
      <Menu {...menu} />
    </header>
  );
}

function Menu({ session, plainText, onPlainText }: MenuProps): VNode {
  const end = (): void => {
    if (confirm('End this session in every editor and terminal? A message resumes it.')) session.act({ type: 'end' });
  };
  return (
    <>
      <button type="button" class="icon-button" popovertarget="menu" aria-label="Options">
        <Icon name="more" />
      </button>
      <div id="menu" class="menu" popover="auto">
        <label class="switch">
          <span>
            Ask me in plain text
            <small>Questions come as messages instead of cards while this page is on the session.</small>
          </span>
          <input
            type="checkbox"
            role="switch"
            checked={plainText}
            aria-checked={plainText}
            onChange={({ currentTarget }) => onPlainText(currentTarget.checked)}
          />
        </label>
        {session.status && (
          <button type="button" class="danger" popovertarget="menu" popovertargetaction="hide" onClick={end}>
            End session
          </button>
        )}
      </div>
    </>
  );
}
