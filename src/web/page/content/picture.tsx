import type { VNode } from 'preact';

/** Only pixels that came with the conversation are shown: nothing is fetched, and SVG is a document. */
export function Picture({ mimeType, data }: { mimeType: string; data: string }): VNode {
  if (!/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return <p class="notice">[{mimeType}]</p>;
  return <img class="picture" alt="Attached" src={`data:${mimeType};base64,${data}`} />;
}
