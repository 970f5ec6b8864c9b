import type { VNode } from 'preact';
import type { RemoteSession } from '../remote/remote-session.ts';
import { useSettled } from '../state/hooks.ts';

/** What the user had typed or picked on a card that closed without it. */
export function LeftBehind({ session }: { session: RemoteSession }): VNode | null {
  const { cardDrafts, draft, timeline } = session;
  const left = cardDrafts.leftBehind(timeline.cards.map(({ id }) => id));
  const text = left.map(({ words }) => words).join('\n');
  const isSettled = useSettled(text);
  if (!session.isConnected || left.length === 0) return null;
  const discard = (): void => {
    for (const { cardId } of left) cardDrafts.remove(cardId);
  };
  const keep = (): void => {
    draft.add({ text });
    discard();
  };
  return (
    <section class="left-behind warning" aria-label="Left on a card">
      <p role="status">The card has closed with this still on it:</p>
      <blockquote>{text}</blockquote>
      <button type="button" onClick={keep}>
        Put in the message
      </button>
      <button type="button" disabled={!isSettled} onClick={discard}>
        Discard
      </button>
    </section>
  );
}
