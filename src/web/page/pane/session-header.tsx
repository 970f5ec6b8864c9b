import type { VNode } from 'preact';
import type { ListedSession } from '../../protocol/messages.ts';
import { Icon } from '../controls/icons.tsx';
import { BackLink } from '../controls/screen.tsx';
import { confirmEnd, nameOf, Place, STATE_NAMES } from '../controls/session-facts.tsx';
import { Switch } from '../controls/switch.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';

export type Tab = 'chat' | 'changes' | 'terminal';

const TAB_NAMES: Record<Tab, string> = { chat: 'Chat', changes: 'Changes', terminal: 'Terminal' };

interface MenuProps {
  session: RemoteSession;
  plainText: boolean;
  onPlainText(on: boolean): void;
}

interface Props extends MenuProps {
  listed: ListedSession | undefined;
  tab: Tab;
  onTab(tab: Tab): void;
}

export function SessionHeader({ listed, tab, onTab, ...menu }: Props): VNode {
  const { id, status, phase } = menu.session;
  const notLive = listed?.state === 'elsewhere' ? 'elsewhere' : 'ended';
  const state = status?.state ?? (phase === 'ended' ? notLive : undefined);
  const facts = listed ?? status;
  const tabButton = (name: Tab): VNode => (
    <button type="button" role="tab" id={`${name}-tab`} aria-selected={tab === name} onClick={() => onTab(name)}>
      {TAB_NAMES[name]}
      {name === 'chat' && tab !== name && state === 'waiting' && <span class="state waiting" aria-hidden="true" />}
    </button>
  );
  return (
    <header class="session-header">
      <BackLink from={id} />
      <div class="heading">
        <h1>{facts ? nameOf({ ...facts, title: status?.title || facts.title }) : 'Session'}</h1>
        <p class="row-facts">
          {facts && <Place {...facts} />}
          <span class={`state ${state}`} role="status">
            {state && STATE_NAMES[state]}
          </span>
        </p>
      </div>
      <div class="tabs" role="tablist">
        {tabButton('chat')}
        {tabButton('changes')}
        {status && tabButton('terminal')}
      </div>
      <Menu {...menu} />
    </header>
  );
}

function Menu({ session, plainText, onPlainText }: MenuProps): VNode {
  const end = (): void => {
    if (confirmEnd(session.hasConversation)) void session.act({ type: 'end' });
  };
  return (
    <>
      <button type="button" class="icon-button" popovertarget="menu" aria-label="Options">
        <Icon name="more" />
      </button>
      <div id="menu" class="menu" popover="auto">
        <Switch
          label="Ask me in plain text"
          about="Questions come as messages instead of cards while this page is on the session."
          isOn={plainText}
          onChange={onPlainText}
        />
        {session.status && (
          <button type="button" class="danger" popovertarget="menu" popovertargetaction="hide" onClick={end}>
            End session
          </button>
        )}
      </div>
    </>
  );
}
