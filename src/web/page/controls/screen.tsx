import type { ComponentChildren, VNode } from 'preact';
import { useList } from '../remote/remote-list.ts';
import { LIST_HREF } from '../state/route.ts';
import { Icon } from './icons.tsx';
import { Reconnecting } from './messages.tsx';

/** Counts the sessions that wait, other than the one that is open. */
export function BackLink({ from }: { from?: string }): VNode {
  const waiting = useList().waiting.filter(({ id }) => id !== from).length;
  return (
    <a class="back" href={LIST_HREF} aria-label={waiting ? `Sessions, ${waiting} waiting` : 'Sessions'}>
      <Icon name="back" />
      {waiting > 0 && <span class="badge">{waiting}</span>}
    </a>
  );
}

/** A screen that is no session. */
export function Screen({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <main class="pane">
      <header class="session-header">
        <BackLink />
        <div class="heading">
          <h1>{title}</h1>
        </div>
      </header>
      {useList().offline && <Reconnecting />}
      <div class="sheet">{children}</div>
    </main>
  );
}
