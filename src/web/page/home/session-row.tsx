import type { VNode } from 'preact';
import { formatCost } from '../../../model/tokens.ts';
import type { ListedSession } from '../../protocol/messages.ts';
import { Icon } from '../controls/icons.tsx';
import { nameOf, Place, STATE_NAMES } from '../controls/session-facts.tsx';

interface Props {
  session: ListedSession;
  current: boolean;
  onManage(): void;
}

export function SessionRow({ session, current, onManage }: Props): VNode {
  const { id, state, asks, usedAt } = session;
  return (
    <div class={`session-row ${state}`}>
      <a href={`#${id}`} aria-current={current ? 'page' : undefined}>
        <span class="row-title">{nameOf(session)}</span>
        {asks && <span class="row-asks">{asks}</span>}
        {session.cutOff && <span class="row-asks">{session.cutOff}</span>}
        {session.match && <span class="row-match">{session.match}</span>}
        <span class="row-facts">
          <Place {...session} />
          {session.costUsd ? (
            <span class="state" title="Claude Code's estimate">
              ≈{formatCost(session.costUsd)}
            </span>
          ) : null}
          {state !== 'waiting' && (
            <span class={`state ${state}`}>{state === 'ended' && usedAt ? when(usedAt) : STATE_NAMES[state]}</span>
          )}
        </span>
      </a>
      <button type="button" class="icon-button" aria-label={`Manage ${nameOf(session)}`} onClick={onManage}>
        <Icon name="more" />
      </button>
    </div>
  );
}

function when(time: number): string {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(undefined, { timeStyle: 'short' })
    : date.toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}
