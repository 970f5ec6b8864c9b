import type { VNode } from 'preact';
import { printable } from '../../../lib/text.ts';

/** Where there is no room the folders give way, and the file's name stays. */
export function Path({ path }: { path: string }): VNode {
  const shown = printable(path);
  const cut = shown.lastIndexOf('/', shown.length - 2);
  return (
    <span class="path" title={shown}>
      {cut > 0 && <span class="path-folders">{shown.slice(0, cut)}</span>}
      <span class="path-name">{shown.slice(Math.max(0, cut))}</span>
    </span>
  );
}
