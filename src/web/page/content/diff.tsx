import { structuredPatch } from 'diff';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { printable } from '../../../lib/text.ts';

/** Past this many changed lines the search gets slow, and the file is shown as replaced. */
const MAX_EDIT_LENGTH = 1500;
const CONTEXT_LINES = 3;

interface Props {
  path: string;
  oldText: string | null;
  newText: string;
}

export function Diff({ path, oldText, newText }: Props): VNode {
  return useMemo(() => {
    const hunks = hunksOf(oldText ?? '', newText);
    const count = (sign: string): number => hunks.flat().filter((line) => line.startsWith(sign)).length;
    return (
      <figure class="diff">
        <figcaption>
          <span class="path">{printable(path)}</span>
          <span class="added">+{count('+')}</span>
          <span class="removed">−{count('-')}</span>
        </figcaption>
        {hunks.map((lines, index) => (
          <div key={index} class="hunk">
            {lines.map(drawLine)}
          </div>
        ))}
      </figure>
    );
  }, [path, oldText, newText]);
}

/** Each line begins with its sign: `+`, `-` or a space. */
function hunksOf(before: string, after: string): string[][] {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDIT_LENGTH };
  const patch = structuredPatch('', '', before, after, '', '', options);
  if (patch) return patch.hunks.map(({ lines }) => lines.filter((line) => !line.startsWith('\\')));
  const signed = (sign: string, text: string): string[] => (text ? text.split('\n').map((line) => sign + line) : []);
  return [[...signed('-', before), ...signed('+', after)]];
}

function drawLine(line: string): VNode {
  const Line = line.startsWith('+') ? 'ins' : line.startsWith('-') ? 'del' : 'div';
  return <Line>{printable(line.slice(1).replace(/\r$/, '')) || ' '}</Line>;
}
