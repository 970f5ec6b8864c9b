import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';
import { isMode, MODE_LABELS, type Mode, offeredModes, type Usage } from '../../../model/session.ts';
import { Icon } from '../controls/icons.tsx';
import { TextBox } from '../controls/text-box.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import { useStored } from '../state/stored.ts';

/** The message stays in the box, and in storage, until the session has taken it. */
export function Composer({ session }: { session: RemoteSession }): VNode {
  const { id, status, phase } = session;
  const [text, setText] = useStored(`draft:${id}`);
  // Sending the same text again after a failure repeats its id, in case the first attempt did arrive.
  const [attempt, setAttempt] = useStored(`attempt:${id}`);
  const [sending, setSending] = useState(false);
  const canSend = text.trim() !== '' && !sending && (phase === 'live' || phase === 'ended');

  const edit = (value: string): void => {
    setText(value);
    setAttempt('');
  };
  const send = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (!canSend) return;
    const messageId = attempt || crypto.getRandomValues(new Uint32Array(4)).join('-');
    setAttempt(messageId);
    setSending(true);
    session.report(undefined);
    try {
      await session.request({ type: 'send', messageId, text });
      edit('');
    } catch (error) {
      session.report(messageOf(error));
    }
    setSending(false);
  };

  return (
    <form class="composer" onSubmit={send}>
      <TextBox
        label="Message"
        placeholder={placeholderFor(session)}
        value={text}
        readOnly={sending}
        onValue={edit}
        onKeyDown={(event) => sends(event) && send(event)}
      />
      <div class="composer-bar">
        {status && <ModePicker session={session} mode={status.mode} />}
        {status?.usage && <ContextUse usage={status.usage} />}
        <span class="spacer" />
        {status && status.state !== 'idle' && (
          <button type="button" class="round" aria-label="Stop" onClick={() => session.act({ type: 'cancel' })}>
            <Icon name="stop" />
          </button>
        )}
        <button type="submit" class="round primary" aria-label="Send" disabled={!canSend}>
          <Icon name={sending ? 'spinner' : 'send'} />
        </button>
      </div>
    </form>
  );
}

/** A touch keyboard has no Shift+Enter, so there Enter stays a new line. */
function sends({ key, shiftKey, ctrlKey, metaKey, isComposing }: KeyboardEvent): boolean {
  if (key !== 'Enter' || shiftKey || isComposing) return false;
  return ctrlKey || metaKey || !matchMedia('(pointer: coarse)').matches;
}

function placeholderFor({ phase, timeline }: RemoteSession): string {
  if (phase === 'ended') return 'Send a message to resume';
  return timeline.cards.length > 0 ? 'Or reply with a message' : 'Message Claude';
}

function ModePicker({ session, mode }: { session: RemoteSession; mode: Mode }): VNode {
  const [wanted, setWanted] = useState<Mode>();
  const choose = async (value: string): Promise<void> => {
    if (!isMode(value)) return;
    setWanted(value);
    await session.request({ type: 'mode', mode: value }).catch((error: unknown) => session.report(messageOf(error)));
    setWanted(undefined);
  };
  return (
    <select
      class="mode"
      aria-label="Mode"
      title={MODE_LABELS[mode].description}
      value={wanted ?? mode}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {offeredModes(mode).map((offered) => (
        <option key={offered} value={offered}>
          {MODE_LABELS[offered].name}
        </option>
      ))}
    </select>
  );
}

function ContextUse({ usage: { contextUsed, contextSize } }: { usage: Usage }): VNode {
  const percent = Math.min(100, Math.round((100 * contextUsed) / (contextSize || 1)));
  return (
    <span class="context" title={`${contextUsed.toLocaleString()} of ${contextSize.toLocaleString()} tokens`}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="10" cy="10" r="8" />
        <circle cx="10" cy="10" r="8" pathLength={100} stroke-dasharray={`${percent} 100`} />
      </svg>
      {`${percent}% context`}
    </span>
  );
}
