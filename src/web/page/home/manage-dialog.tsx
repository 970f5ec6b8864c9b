import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isLive, type ListedSession } from '../../protocol/messages.ts';
import { Problem } from '../controls/messages.tsx';
import { END_WARNING, nameOf } from '../controls/session-facts.tsx';
import { useList } from '../remote/remote-list.ts';
import { useAction } from '../state/use-action.ts';

/** Renames or ends a session. It is a dialog because the rows beneath it move as their sessions change state. */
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
    if (confirm(END_WARNING)) void run(() => list.request({ type: 'end-session', sessionId: session.id }).then(close));
  };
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
        <div class="actions">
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
