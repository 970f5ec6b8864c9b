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
    if (!element) return;
    element.style.height = '';
    if (element.value) element.style.height = `${element.scrollHeight + element.offsetHeight - element.clientHeight}px`;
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
