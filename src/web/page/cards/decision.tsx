import type { ComponentChildren, VNode } from 'preact';
import { printable } from '../../../lib/text.ts';
import type { CardOption, Reply } from '../../../model/cards.ts';
import { TextBox } from '../controls/text-box.tsx';
import { TapGuard } from './tap-guard.tsx';

/** How a card's fields keep what is in them, and how they answer. */
export interface Answering {
  /** What was last given to `keep`, also before a reload or in another tab. */
  kept<Value>(): Value | undefined;
  /** `words` is what to show, or to send with a message, should the card close without this. */
  keep(value: unknown, words: string): void;
  /** With `leavesDraft` the reply does not carry all that was kept, which the user is then shown. */
  reply(answer: Reply, leavesDraft?: boolean): void;
}

interface Props {
  options: CardOption[];
  answering: Answering;
  /** The invitation in the feedback box, on a card that has one. */
  feedback?: string;
  children: ComponentChildren;
}

/** A button for each option. Feedback travels only with a refusal, so while there is some, nothing can be approved. */
export function Decision({ options, answering: { kept, keep, reply }, feedback, children }: Props): VNode {
  const text = kept<string>() ?? '';
  const message = text.trim() || undefined;
  const refuse = (): void => reply({ type: 'refuse', message });
  const widerLast = options.toSorted((a, b) => Number(a.effect === 'allow-more') - Number(b.effect === 'allow-more'));
  return (
    <>
      {children}
      <TapGuard class="actions">
        {widerLast.map(({ id, label, effect }) => (
          <button
            key={id}
            type="button"
            class={effect === 'allow' ? 'primary' : effect}
            disabled={effect !== 'refuse' && message !== undefined}
            onClick={effect === 'refuse' ? refuse : () => reply({ type: 'option', optionId: id })}
          >
            {printable(label)}
          </button>
        ))}
      </TapGuard>
      {feedback && (
        <div class="own-words">
          <TextBox
            label="Feedback"
            placeholder={feedback}
            value={text}
            onValue={(value) => keep(value, value.trim())}
          />
          <button type="button" class="primary" aria-label="Send feedback" disabled={!message} onClick={refuse}>
            Send
          </button>
        </div>
      )}
    </>
  );
}
