import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { printable } from '../../../lib/text.ts';
import { Icon } from '../controls/icons.tsx';
import { codeHtml } from './markup.ts';

/** Verbatim text. Characters that could hide or reorder part of a command are spelled out. */
export function Code({ text, language }: { text: string; language?: string }): VNode {
  const html = useMemo(() => codeHtml(printable(text).trimEnd(), language), [text, language]);
  const [copied, setCopied] = useState(false);
  const copy = (): Promise<void> => navigator.clipboard.writeText(printable(text)).then(() => setCopied(true));
  return (
    <div class="code">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <pre tabIndex={0} dangerouslySetInnerHTML={{ __html: html }} />
      {isSecureContext && (
        <button type="button" class="copy" aria-label="Copy" onClick={copy} onBlur={() => setCopied(false)}>
          <Icon name={copied ? 'check' : 'copy'} />
        </button>
      )}
    </div>
  );
}
