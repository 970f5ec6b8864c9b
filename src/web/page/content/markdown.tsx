import type { Token } from 'marked';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Code } from './code.tsx';
import { blockHtml, blocksOf } from './markup.ts';

/** Drawn block by block, so that streaming redraws only the last one and leaves a selection alone. */
export function Markdown({ text }: { text: string }): VNode {
  const blocks = useMemo(() => unlessTooDeep(() => blocksOf(text)), [text]);
  // A definition further down can turn earlier text into a link.
  const definitions = text.match(/^ {0,3}\[[^\]\n]+\]:/gm)?.length ?? 0;
  return (
    <div class="markdown">
      {blocks?.map((block, index) => <Block key={`${index}-${definitions}`} block={block} />) ?? <Code text={text} />}
    </div>
  );
}

function Block({ block }: { block: Token }): VNode {
  return useMemo(() => {
    if (block.type === 'code') return <Code text={block.text} language={block.lang} />;
    const html = unlessTooDeep(() => blockHtml(block));
    if (html === undefined) return <Code text={block.raw} />;
    return <div dir="auto" dangerouslySetInnerHTML={{ __html: html }} />;
  }, [block.raw]);
}

/** Thousands of nested quotes or lists overflow the parser's stack. Such text is shown as it is. */
function unlessTooDeep<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
