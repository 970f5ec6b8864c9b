import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  label: string;
  placeholder: string;
  value: string;
  readOnly?: boolean;
  onValue(value: string): void;
  onKeyDown?(event: KeyboardEvent): void;
}

/** A text area that grows with its text. */
export function TextBox({ label, onValue, ...attributes }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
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
