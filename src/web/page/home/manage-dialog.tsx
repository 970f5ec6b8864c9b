import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isLive, type ListedSession } from '../../protocol/messages.ts';
import { Problem } from '../controls/messages.tsx';
import { confirmEnd, nameOf } from '../controls/session-facts.tsx';
import { useList } from '../remote/remote-list.ts';
import { useAction } from '../state/hooks.ts';

const REMOVE_WARNING =
  'Remove its worktree and branch? Ignored files in it, such as .env, go too. Any other work that is nowhere else keeps it.';

/** Renames or ends a session, or removes its worktree. It is a dialog because the rows beneath it move as their sessions change state. */
export function ManageDialog({ session, onClose }: { session: ListedSession; onClose(): void }): VNode {
  const list = useList();
  const dialog = useRef<HTMLDialogElement>(null);
  const [name, setName] = useState(session.name ?? '');
  const { isBusy, problem, run } = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const close = (): void => dialog.current?.close();
  const rename = (event: Event): void => {
    event.preventDefault();
    void run(() => list.rename(session.id, name).then(close));
  };
  const end = (): void => {
    if (confirmEnd(!session.isUnbegun))
      void run(() => list.request({ type: 'end-session', sessionId: session.id }).then(close));
  };
  const [removed, setRemoved] = useState<string>();
  const removeWorktree = (): void => {
    if (confirm(REMOVE_WARNING)) void run(() => list.removeWorktree(session.id).then(setRemoved));
  };
  const hasWorktree = session.state === 'ended' && session.cwd !== session.project && !removed;
  return (
    <dialog ref={dialog} class="manage" aria-label={nameOf(session)} onClose={onClose}>
      <form onSubmit={rename}>
        <h2>{nameOf(session)}</h2>
        <p class="notice">{session.cwd}</p>
        <div class="own-words">
          <input
            type="text"
            aria-label="Name"
            placeholder="Name"
            value={name}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
          <button type="submit" class="primary" disabled={isBusy || !name.trim()}>
            Rename
          </button>
        </div>
        <Problem text={problem} />
        {removed && (
          <p class="notice" role="status">
            {removed}
          </p>
        )}
        <div class="actions">
          {hasWorktree && (
            <button type="button" class="danger" disabled={isBusy} onClick={removeWorktree}>
              Remove worktree
            </button>
          )}
          {isLive(session) && (
            <button type="button" class="danger" disabled={isBusy} onClick={end}>
              End session
            </button>
          )}
          <button type="button" onClick={close}>
            Close
          </button>
        </div>
      </form>
    </dialog>
  );
}
