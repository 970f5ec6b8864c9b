import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icons.tsx';

interface Props {
  summary: ComponentChildren;
  mark?: VNode;
  /** Called only while the fold is open, so a closed one costs nothing however much it holds. */
  children(): ComponentChildren;
}

export function Fold({ summary, mark, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="fold-title">{summary}</span>
        {mark}
      </summary>
      {open && <div class="fold-body">{children()}</div>}
    </details>
  );
}
