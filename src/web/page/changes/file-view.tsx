import type { VNode } from 'preact';
import { useCallback, useRef, useState } from 'preact/hooks';
import { printable } from '../../../lib/text.ts';
import type { ChangedFile, FileDiff } from '../../protocol/changes.ts';
import { Counts, Hunks } from '../content/diff.tsx';
import type { DiffLine } from '../content/hunks.ts';
import { Icon } from '../controls/icons.tsx';
import { Problem } from '../controls/messages.tsx';
import { Path } from '../controls/path.tsx';
import { useAnswer, useCameNear } from '../state/hooks.ts';

/** A longer line is minified, and laying it out would take seconds. */
const MAX_LINE_LENGTH = 2000;

const KIND_NAMES: Record<ChangedFile['kind'], string> = {
  added: 'New',
  modified: '',
  deleted: 'Deleted',
  renamed: 'Renamed',
};

interface Props {
  file: ChangedFile;
  startsOpen: boolean;
  /** False while there is nobody to ask. */
  load: ((path: string) => Promise<FileDiff>) | false;
  onLine(path: string, line: DiffLine): void;
}

/** One changed file. Its diff is loaded once it is open and near the screen, and again when its stamp changes. */
export function FileView({ file, startsOpen, load, onLine }: Props): VNode {
  const { path, oldPath, kind, added, removed, stamp } = file;
  const element = useRef<HTMLDetailsElement>(null);
  const [isOpen, setOpen] = useState(startsOpen);
  const isWanted = useCameNear(element) && isOpen;
  const { value: diff, problem } = useAnswer(isWanted && load && (() => load(path).then(withShortLines)), [stamp]);
  const press = useCallback((line: DiffLine) => onLine(path, line), [path, onLine]);
  return (
    <details class="diff" ref={element} open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <Path path={path} />
        {KIND_NAMES[kind] && <span class="file-kind">{KIND_NAMES[kind]}</span>}
        <Counts added={added} removed={removed} />
      </summary>
      {oldPath && <p class="notice">It was {printable(oldPath)}.</p>}
      {diff?.remark && <p class="notice">{printable(diff.remark)}</p>}
      <Problem text={problem} />
      {isOpen && diff && <Hunks hunks={diff.hunks} onLine={press} />}
      {!diff && !problem && <div class="lines" style={{ '--lines': added + removed }} />}
    </details>
  );
}

function withShortLines({ hunks, remark }: FileDiff): FileDiff {
  const shorten = (line: string): string =>
    line.length > MAX_LINE_LENGTH
      ? `${line.slice(0, MAX_LINE_LENGTH)}… (${line.length - MAX_LINE_LENGTH} more characters)`
      : line;
  return { remark, hunks: hunks.map(({ start, lines }) => ({ start, lines: lines.map(shorten) })) };
}
