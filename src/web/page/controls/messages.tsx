import type { VNode } from 'preact';

export function Problem({ text }: { text: string | undefined }): VNode | null {
  if (!text) return null;
  return (
    <p class="notice error" role="alert">
      {text}
    </p>
  );
}

export function Reconnecting(): VNode {
  return (
    <p class="banner warning reconnecting" role="status">
      <span>
        Reconnecting… Is <code>tandem web</code> running?
      </span>
    </p>
  );
}
