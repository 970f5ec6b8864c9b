import type { RefObject, TextareaHTMLAttributes, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props extends TextareaHTMLAttributes<HTMLTextAreaElement> {
  label: string;
  placeholder: string;
  value: string;
  boxRef?: RefObject<HTMLTextAreaElement | null>;
  onValue(value: string): void;
}

/** A text area that grows with its text. */
export function TextBox({ label, boxRef, onValue, ...attributes }: Props): VNode {
  const ownRef = useRef<HTMLTextAreaElement>(null);
  const box = boxRef ?? ownRef;
  useLayoutEffect(() => {
    const element = box.current;
    const around = element?.parentElement;
    if (!element || !around) return;
    // Were the page laid out around the collapsed box, the conversation would scroll up and stop following.
    around.style.minHeight = `${around.offsetHeight}px`;
    element.style.height = '';
    if (element.value) element.style.height = `${element.scrollHeight + element.offsetHeight - element.clientHeight}px`;
    around.style.minHeight = '';
  }, [attributes.value]);
  return (
    <textarea
      ref={box}
      rows={1}
      aria-label={label}
      onInput={({ currentTarget }) => onValue(currentTarget.value)}
      {...attributes}
    />
  );
}

/** Whether a key belongs to an input method, as the Enter does that confirms a word. Safari says so only by the old code. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
