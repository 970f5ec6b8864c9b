import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { oneLine } from '../../../lib/text.ts';
import type { DiffLine } from '../content/hunks.ts';
import { Path } from '../controls/path.tsx';
import { TextBox } from '../controls/text-box.tsx';

/** Enough of a line for Claude to find it after the numbers have shifted. */
const QUOTED_LENGTH = 200;

export interface LineComment {
  place: string;
  quote: string;
  text: string;
}

export function placeOf(path: string, { sign, number, text }: DiffLine): Omit<LineComment, 'text'> {
  const place = `${path}${number === undefined ? '' : `:${number}`}${sign === '-' ? ' (removed line)' : ''}`;
  return { place, quote: oneLine(text, QUOTED_LENGTH) };
}

/** A comment's text begins with a word, as a path at the start of a message could be taken for a command. */
export function commentText({ place, quote, text }: LineComment): string {
  return [`At ${place}`, ...(quote ? [`> ${quote}`] : []), text.trim()].join('\n');
}

interface Props {
  comment: LineComment;
  onChange(comment: LineComment | undefined): void;
  onAdd(): void;
}

export function CommentBox({ comment, onChange, onAdd }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current?.focus(), [comment.place]);
  return (
    <section class="comment-box" aria-label="Comment on a line">
      <Path path={comment.place} />
      <code>{comment.quote}</code>
      <TextBox
        label="Comment"
        placeholder="What about this line?"
        value={comment.text}
        boxRef={box}
        onValue={(text) => onChange({ ...comment, text })}
      />
      <div class="actions">
        <button type="button" class="primary" disabled={!comment.text.trim()} onClick={onAdd}>
          Add to message
        </button>
        <button type="button" onClick={() => onChange(undefined)}>
          Discard
        </button>
      </div>
    </section>
  );
}
