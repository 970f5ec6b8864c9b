import type { VNode } from 'preact';
import { useCallback, useEffect, useMemo, useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';
import { BASELINES, type Baseline, type ChangeList, type Hunk } from '../../protocol/changes.ts';
import { Counts } from '../content/diff.tsx';
import { countChanges, type DiffLine, hunksOf } from '../content/hunks.ts';
import { Problem } from '../controls/messages.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import type { Entry, ToolEntry } from '../remote/timeline.ts';
import type { Answer } from '../state/hooks.ts';
import { readList, useStored, writeList } from '../state/stored.ts';
import { CommentBox, commentText, type LineComment, placeOf } from './comment-box.tsx';
import { FileView } from './file-view.tsx';

/** An editor or a command can change files at any time, and nothing tells of it. */
const POLL_MS = 1500;
/** In a large repository git is left to rest this many times as long as it has worked. */
const REST_FACTOR = 4;
/** With more files than this the tab opens as an overview. */
const MAX_OPEN_FILES = 10;

const BASELINE_NAMES: Record<Baseline, string> = { head: 'Uncommitted', session: 'This session', base: 'Whole branch' };

interface Props {
  session: RemoteSession;
  /** The panel stays in place under another tab, and asks for nothing there. */
  isShown: boolean;
  onChat(): void;
}

export function ChangesTab({ session, isShown, onChat }: Props): VNode {
  const [storedBaseline, setBaseline] = useStored(`baseline:${session.id}`);
  const baseline = BASELINES.find((each) => each === storedBaseline) ?? 'head';
  const commentKey = `comment:${session.id}`;
  const [comment, setComment] = useState(() => readList<LineComment>(commentKey)[0]);
  const [added, setAdded] = useState(0);
  useEffect(() => void writeList(commentKey, comment ? [comment] : []), [comment]);
  useEffect(() => setAdded(0), [isShown]);

  // Words that were written for another line stay, as the first press may have missed.
  const onLine = useCallback((path: string, line: DiffLine) => {
    setComment((earlier) => ({ ...placeOf(path, line), text: earlier?.text ?? '' }));
  }, []);
  const addComment = (): void => {
    if (comment) session.draft.add({ text: commentText(comment) });
    setComment(undefined);
    setAdded(added + 1);
  };

  return (
    <div class="changes" role="tabpanel" aria-label="Changes" inert={!isShown}>
      <div class="conversation">
        <Listing key={baseline} {...{ session, baseline, onLine }} isWatched={isShown} onBaseline={setBaseline} />
      </div>
      {comment && <CommentBox comment={comment} onChange={setComment} onAdd={addComment} />}
      {!comment && added > 0 && (
        <p class="banner" role="status">
          <span>
            {added === 1 ? 'Your comment is in the message box.' : `${added} comments are in the message box.`}
          </span>
          <button type="button" onClick={onChat}>
            Go there
          </button>
        </p>
      )}
    </div>
  );
}

interface ListingProps {
  session: RemoteSession;
  baseline: Baseline;
  isWatched: boolean;
  onBaseline(baseline: Baseline): void;
  onLine(path: string, line: DiffLine): void;
}

function Listing({ session, baseline, isWatched, onBaseline, onLine }: ListingProps): VNode {
  const { value: changes, problem } = useChanges(session, baseline, isWatched && session.isConnected);
  const calls = changes?.type === 'no-git' ? editingCalls(session.timeline.entries) : [];
  const edits = useMemo(() => editsByFile(calls, changes?.folder ?? ''), [calls.length, changes?.folder]);
  const files =
    changes?.type === 'git'
      ? changes.files
      : [...edits].map(([path, hunks]) => ({
          path,
          kind: 'modified' as const,
          stamp: `${hunks.length}`,
          ...countChanges(hunks),
        }));
  const load =
    changes?.type === 'git'
      ? session.isConnected && ((path: string) => session.request({ type: 'file-diff', baseline, path }))
      : async (path: string) => ({ hunks: edits.get(path) ?? [] });
  // Claude would look for a path in its own folder.
  const root = changes?.type === 'git' ? changes.root : undefined;
  const onFileLine = useCallback(
    (path: string, line: DiffLine) => onLine(root ? `${root}/${path}` : path, line),
    [root, onLine],
  );
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);

  return (
    <div class="viewport">
      <div class="column">
        {changes?.type !== 'no-git' && <BaselinePicker baseline={baseline} onBaseline={onBaseline} />}
        <Problem text={problem} />
        {changes && (
          <p class="changes-summary">
            <span>{summaryOf(changes, files.length)}</span>
            {files.length > 0 && <Counts added={total('added')} removed={total('removed')} />}
          </p>
        )}
        {files.map((file) => (
          <FileView
            key={file.path}
            file={file}
            startsOpen={files.length <= MAX_OPEN_FILES}
            load={load}
            onLine={onFileLine}
          />
        ))}
        {changes?.type === 'git' && changes.unlisted > 0 && (
          <p class="notice">{changes.unlisted} more are not listed.</p>
        )}
        {!changes && !problem && <p class="placeholder">Loading…</p>}
      </div>
    </div>
  );
}

function BaselinePicker({ baseline, onBaseline }: Pick<ListingProps, 'baseline' | 'onBaseline'>): VNode {
  return (
    <div class="tabs">
      {BASELINES.map((offered) => (
        <button key={offered} type="button" aria-pressed={offered === baseline} onClick={() => onBaseline(offered)}>
          {BASELINE_NAMES[offered]}
        </button>
      ))}
    </div>
  );
}

function summaryOf(changes: ChangeList, count: number): string {
  const files = count === 0 ? 'No files' : count === 1 ? '1 file' : `${count} files`;
  if (changes.type === 'git') return `${files} changed since ${changes.against}.`;
  return `${changes.reason} ${files} edited by Claude in this session, not counting what commands changed.`;
}

function useChanges(session: RemoteSession, baseline: Baseline, isWatched: boolean): Answer<ChangeList> {
  const [answer, setAnswer] = useState<Answer<ChangeList>>({});
  useEffect(() => {
    let timer: number | undefined;
    let isWanted = isWatched;
    const ask = async (): Promise<void> => {
      const began = performance.now();
      const fresh = await session.request({ type: 'changes', baseline }).then(
        (value) => ({ value }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      if (!isWanted || !session.isConnected) return;
      setAnswer((shown) => (JSON.stringify(shown) === JSON.stringify(fresh) ? shown : fresh));
      timer = setTimeout(ask, Math.max(POLL_MS, (performance.now() - began) * REST_FACTOR));
    };
    if (isWanted) void ask();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [isWatched, session.joinings]);
  return answer;
}

/** The calls, a subagent's too, that have changed a file. */
function editingCalls(entries: Entry[]): ToolEntry[] {
  return entries
    .flatMap((entry) => (entry.type === 'tool' ? [entry, ...entry.steps] : []))
    .filter((step) => step.type === 'tool')
    .filter(({ call }) => call.kind === 'edit' && call.status === 'completed');
}

/** Each file's edits in the order in which they were made, by its path from `folder`. */
function editsByFile(calls: ToolEntry[], folder: string): Map<string, Hunk[]> {
  const files = new Map<string, Hunk[]>();
  for (const edit of calls.flatMap(({ call }) => call.details)) {
    if (edit.type !== 'diff') continue;
    const path = edit.path.startsWith(`${folder}/`) ? edit.path.slice(folder.length + 1) : edit.path;
    files.set(path, [...(files.get(path) ?? []), ...hunksOf(edit)]);
  }
  return files;
}
