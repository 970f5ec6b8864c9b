import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { printable } from '../../../lib/text.ts';
import type { Hunk } from '../../protocol/changes.ts';
import { Path } from '../controls/path.tsx';
import { useCameNear } from '../state/hooks.ts';
import { countChanges, type DiffLine, type Edit, hunksOf, numberedLines } from './hunks.ts';

/** A long diff is drawn this many lines at a time, as the reader comes near them. */
const BLOCK_LINES = 100;

export function Diff({ edit }: { edit: Edit }): VNode {
  const hunks = useMemo(() => hunksOf(edit), [edit.oldText, edit.newText, edit.start?.new]);
  return (
    <figure class="diff">
      <figcaption>
        <Path path={edit.path} />
        <Counts {...countChanges(hunks)} />
      </figcaption>
      <Hunks hunks={hunks} />
    </figure>
  );
}

export function Counts({ added, removed }: { added: number; removed: number }): VNode {
  return (
    <>
      <span class="added">+{added}</span>
      <span class="removed">−{removed}</span>
    </>
  );
}

interface HunksProps {
  hunks: Hunk[];
  /** Makes each line something to press. */
  onLine?(line: DiffLine): void;
}

export function Hunks({ hunks, onLine }: HunksProps): VNode {
  return useMemo(() => {
    const numbered = hunks.map(numberedLines);
    const digits = numbered.flat().reduce((most, { number }) => Math.max(most, String(number ?? '').length), 0);
    return (
      <div style={{ '--digits': digits }}>
        {numbered.map((lines, index) => (
          <div key={index} class="hunk">
            {blocksOf(lines).map((block, place) => (
              <Block key={place} lines={block} isFirst={index + place === 0} onLine={onLine} />
            ))}
          </div>
        ))}
      </div>
    );
  }, [hunks, onLine]);
}

function blocksOf(lines: DiffLine[]): DiffLine[][] {
  const length = Math.ceil(lines.length / BLOCK_LINES);
  return Array.from({ length }, (_, index) => lines.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES));
}

function Block({
  lines,
  isFirst,
  onLine,
}: Pick<HunksProps, 'onLine'> & { lines: DiffLine[]; isFirst: boolean }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const isDrawn = useCameNear(element, isFirst);
  return (
    <div ref={element} class="lines" style={{ '--lines': lines.length }}>
      {isDrawn && lines.map((line) => drawLine(line, onLine))}
    </div>
  );
}

function drawLine(line: DiffLine, onLine: HunksProps['onLine']): VNode {
  const Line = line.sign === '+' ? 'ins' : line.sign === '-' ? 'del' : 'div';
  const place = `${line.sign === '-' ? 'removed line' : 'line'} ${line.number ?? ''}`;
  // A drag that selects text ends in a click too.
  const press = (): unknown => getSelection()?.isCollapsed !== false && onLine?.(line);
  return (
    <Line data-number={line.number} onClick={onLine && press}>
      {onLine && <button type="button" aria-label={`Comment on ${place}`} />}
      {printable(line.text) || ' '}
      {line.ending && <small class="line-ending">{line.ending}</small>}
    </Line>
  );
}
