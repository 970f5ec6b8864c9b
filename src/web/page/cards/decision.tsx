import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { printable } from '../../../lib/text.ts';
import type { CardOption, Reply } from '../../../model/cards.ts';
import { TextBox } from '../controls/text-box.tsx';

interface Props {
  options: CardOption[];
  reply(answer: Reply): void;
  /** The invitation in the feedback box, on a card that has one. */
  feedback?: string;
  children: ComponentChildren;
}

/** A button for each option. Feedback travels only with a refusal, so while there is some, nothing can be approved. */
export function Decision({ options, reply, feedback, children }: Props): VNode {
  const [text, setText] = useState('');
  const message = text.trim();
  const widerLast = options.toSorted((a, b) => Number(a.effect === 'allow-more') - Number(b.effect === 'allow-more'));
  return (
    <>
      {children}
      <div class="actions">
        {widerLast.map(({ id, label, effect }) => (
          <button
            key={id}
            type="button"
            class={effect === 'allow' && !message ? 'primary' : effect}
            disabled={message !== ''}
            onClick={() => reply(effect === 'refuse' ? { type: 'refuse' } : { type: 'option', optionId: id })}
          >
            {printable(label)}
          </button>
        ))}
      </div>
      {feedback && <TextBox label="Feedback" placeholder={feedback} value={text} onValue={setText} />}
      {message && (
        <div class="actions">
          <button type="button" class="primary" onClick={() => reply({ type: 'refuse', message })}>
            Send feedback
          </button>
        </div>
      )}
    </>
  );
}
