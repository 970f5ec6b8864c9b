import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { CardView } from '../cards/card.tsx';
import { EntryView } from '../content/entry.tsx';
import { Icon } from '../controls/icons.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import { Scroller } from './scrolling.ts';

/** Only the newest rows are in the document, and this many more each time the reader scrolls up to them. */
const ROWS_AT_ONCE = 60;

export function Conversation({ session }: { session: RemoteSession }): VNode {
  const { timeline, phase, status } = session;
  const { entries, cards } = timeline;
  const viewport = useRef<HTMLDivElement>(null);
  const scroller = useRef<Scroller | undefined>(undefined);
  /** The first row drawn while the reader is away from the end. At the end it moves on with the conversation. */
  const [heldFirst, setHeldFirst] = useState<number>();
  const newestFirst = Math.max(0, entries.length - ROWS_AT_ONCE);
  const first = Math.min(heldFirst ?? newestFirst, newestFirst);

  useLayoutEffect(() => {
    const element = viewport.current as HTMLElement;
    scroller.current = new Scroller(element);
    const observer = new ResizeObserver(() => scroller.current?.settle());
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => scroller.current?.settle());

  const showEarlier = (): void => {
    const row = viewport.current?.querySelector<HTMLElement>('.entry');
    if (row) scroller.current?.holdAt(row);
    setHeldFirst(Math.max(0, first - ROWS_AT_ONCE));
  };
  const onScroll = (): void => {
    scroller.current?.scrolled();
    if (scroller.current?.following) setHeldFirst(undefined);
    else if (scroller.current?.nearTop && first > 0) showEarlier();
    else setHeldFirst(first);
  };

  // A card shows its call in full, so the call's own row would only stand between it and its explanation.
  const carded = new Set(cards.map((card) => ('call' in card ? card.call.id : undefined)));
  return (
    <div class="conversation">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <div class="viewport" ref={viewport} onScroll={onScroll} tabIndex={0} role="log" aria-label="Conversation">
        <div class="column">
          {first > 0 && (
            <button type="button" class="earlier" onClick={showEarlier}>
              Show earlier messages
            </button>
          )}
          {entries.slice(first).map((entry, index) => {
            const hidden = entry.type === 'tool' && carded.has(entry.call.id);
            return !hidden && <EntryView key={first + index} entry={entry} />;
          })}
          {cards.map((card) => (
            <CardView key={card.id} card={card} session={session} explained={timeline.endsWith(card.explanation)} />
          ))}
          {phase === 'live' && status?.state === 'working' && (
            <p class="activity">
              <Icon name="spinner" /> Working…
            </p>
          )}
          {phase === 'loading' && <p class="placeholder">Loading…</p>}
          {phase === 'live' && entries.length + cards.length === 0 && status?.state === 'idle' && (
            <p class="placeholder">Nothing has been said yet.</p>
          )}
        </div>
      </div>
      {heldFirst !== undefined && (
        <button
          type="button"
          class={cards.length > 0 ? 'jump primary' : 'jump'}
          onClick={() => scroller.current?.toEnd()}
        >
          <Icon name="down" /> {cards.length > 0 ? 'Claude is waiting' : 'Latest'}
        </button>
      )}
    </div>
  );
}
