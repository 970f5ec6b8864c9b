import type { VNode } from 'preact';
import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { CardView } from '../cards/card.tsx';
import { Bubble, EntryView } from '../content/entry.tsx';
import { Icon } from '../controls/icons.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import type { Entry, UserEntry } from '../remote/timeline.ts';
import { Scroller } from './scrolling.ts';

/** Only the newest rows are in the document, and this many more each time the reader scrolls up to them. */
const ROWS_AT_ONCE = 60;

const GO_BACK_WARNING =
  'Go back to this message, to edit it? Claude forgets it and all that came after. Files do not go back: they stay as they are now.';

/** `cardId` is a card to open on, such as the one that a notification was about. */
export function Conversation({ session, cardId }: { session: RemoteSession; cardId: string | undefined }): VNode {
  const { timeline, waiting, phase, status } = session;
  const { entries, cards } = timeline;
  const viewport = useRef<HTMLDivElement>(null);
  const scroller = useRef<Scroller | undefined>(undefined);
  /** The first row drawn while the reader is away from the end. At the end it moves on with the conversation. */
  const [heldFirst, setHeldFirst] = useState<number>();
  const [isAtEnd, setAtEnd] = useState(true);
  const newestFirst = Math.max(0, entries.length - ROWS_AT_ONCE);
  const first = Math.min(heldFirst ?? newestFirst, newestFirst);

  const settle = (): void => {
    scroller.current?.settle();
    setAtEnd(scroller.current?.isAtEnd ?? true);
  };
  const toEnd = (): void => {
    scroller.current?.toEnd();
    setAtEnd(true);
    setHeldFirst(undefined);
  };
  useLayoutEffect(() => {
    const element = viewport.current as HTMLElement;
    scroller.current = new Scroller(element);
    const observer = new ResizeObserver(settle);
    for (const part of [element, ...element.children]) observer.observe(part);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(settle);
  useLayoutEffect(toEnd, [session.sendings]);
  useLayoutEffect(() => {
    const card = viewport.current?.querySelector<HTMLElement>(`[data-card="${CSS.escape(cardId ?? '')}"]`);
    if (card) scroller.current?.toCard(card);
  }, [cardId, cards.some(({ id }) => id === cardId)]);

  const showEarlier = (): void => {
    const row = viewport.current?.querySelector<HTMLElement>('.entry');
    if (row) scroller.current?.holdAt(row);
    setHeldFirst(Math.max(0, first - ROWS_AT_ONCE));
  };
  const onScroll = (): void => {
    settle();
    if (scroller.current?.following) setHeldFirst(undefined);
    else if (scroller.current?.nearTop && first > 0) showEarlier();
    else setHeldFirst(first);
  };
  /** Whoever opens a row wants to read it, so the page stops following the end. */
  const onToggle = ({ target }: Event): void => {
    if (!scroller.current) return;
    const isOpen = target instanceof HTMLDetailsElement && target.open;
    scroller.current.following = !isOpen && scroller.current.isAtEnd;
    setHeldFirst(scroller.current.following ? undefined : first);
  };

  // A card shows its call in full, so the call's own row would only stand between it and its explanation.
  const carded = new Set(cards.map((card) => ('call' in card ? card.call.id : undefined)));
  const isHidden = (entry: Entry): boolean => {
    if (entry.type === 'tool') return carded.has(entry.call.id);
    if (entry.type === 'user') return timeline.messages.get(entry.messageId ?? '')?.state === 'returned';
    return entry.type === 'notice' && entry.text === '';
  };
  const goBack = useCallback((entry: UserEntry) => confirm(GO_BACK_WARNING) && void session.goBackTo(entry), [session]);
  const isEmpty = entries.length + cards.length + waiting.length === 0;
  return (
    <div class="conversation" onToggleCapture={onToggle}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <div class="viewport" ref={viewport} onScroll={onScroll} tabIndex={0} role="log" aria-label="Conversation">
        <div class="column">
          {first > 0 && (
            <button type="button" class="earlier" onClick={showEarlier}>
              Show earlier messages
            </button>
          )}
          {entries
            .slice(first)
            .map(
              (entry, index) => !isHidden(entry) && <EntryView key={first + index} entry={entry} onGoBack={goBack} />,
            )}
          {waiting.map(({ messageId, text, attachments }) => (
            <div key={messageId} class="unsent">
              <Bubble text={text} attachments={attachments} />
              <small>
                <Icon name="clock" /> Waiting for Claude
              </small>
            </div>
          ))}
          {cards.map((card) => (
            <CardView key={card.id} card={card} session={session} />
          ))}
          {phase === 'live' && status?.state === 'working' && (
            // A screen reader would otherwise read out each new word of the spinner.
            <p class="activity" aria-live="off">
              <Icon name="spinner" /> {timeline.retry ?? status.doing ?? 'Working…'}
            </p>
          )}
          {phase === 'loading' && <p class="placeholder">Loading…</p>}
          {isEmpty && status?.state === 'idle' && <p class="placeholder">Nothing has been said yet.</p>}
        </div>
      </div>
      {!isAtEnd && (
        <button type="button" class={cards.length > 0 ? 'jump primary' : 'jump'} onClick={toEnd}>
          <Icon name="down" /> {cards.length > 0 ? 'Claude is waiting' : 'Latest'}
        </button>
      )}
    </div>
  );
}
