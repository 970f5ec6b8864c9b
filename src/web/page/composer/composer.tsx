import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { parseCommand } from '../../../claude/install/slash-commands.ts';
import type { Choices } from '../../../model/session.ts';
import type { ComposerStatus } from '../../protocol/messages.ts';
import { Icon } from '../controls/icons.tsx';
import { isComposing, TextBox } from '../controls/text-box.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import type { CardDraft } from '../state/card-drafts.ts';
import { newMessageId, paragraphs } from '../state/draft.ts';
import { useObserved } from '../state/observable.ts';
import { useAttaching } from './attachments.tsx';
import { useCompletion } from './completion.tsx';
import { Pickers } from './pickers.tsx';
import { UsageLine } from './usage.tsx';

/** A message comes back into the box if Claude never gets it. */
export function Composer({ session }: { session: RemoteSession }): VNode {
  const { draft, status, composerStatus } = session;
  useObserved(draft);
  const box = useRef<HTMLTextAreaElement>(null);
  const completion = useCompletion(
    draft,
    {
      commands: () => session.request({ type: 'commands' }),
      files: (search) => session.request({ type: 'files', search }),
    },
    box,
  );
  const attaching = useAttaching(draft);
  const canSend = (): boolean =>
    draft.isReady && session.isConnected && (session.phase === 'live' || session.hasConversation);

  const send = (event: Event): void => {
    event.preventDefault();
    if (!canSend()) return;
    const carried = carriedDrafts(session);
    const text = paragraphs(draft.text, ...carried.map(({ words }) => words));
    session.report(undefined);
    const message = { messageId: newMessageId(), text, attachments: draft.attachments };
    // First, as the browser may have room for only one copy of the attachments.
    draft.clear();
    void session.send(message);
    for (const { cardId } of carried) session.cardDrafts.remove(cardId);
    attaching.dismissProblems();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (completion.takesKey(event)) event.preventDefault();
    else if (sends(event)) send(event);
  };

  return (
    <>
      <form class="composer" onSubmit={send}>
        {completion.list}
        {attaching.tray}
        {status?.deferred && <p class="notice">This turn goes on with the earlier {status.deferred.join(' and ')}.</p>}
        {draft.isReady && carriedDrafts(session).length > 0 && (
          <p class="notice">What you have put on the card goes with this message.</p>
        )}
        <div class="composer-line">
          <TextBox
            label="Message"
            placeholder={placeholderFor(session)}
            value={draft.text}
            boxRef={box}
            onValue={(text) => {
              draft.write(text);
              completion.look();
            }}
            onKeyDown={onKeyDown}
            {...completion.attributes}
            {...attaching.handlers}
          />
          <button type="submit" class="round primary" aria-label="Send" disabled={!canSend()}>
            <Icon name="send" />
          </button>
        </div>
        <div class="composer-bar">
          {attaching.buttons}
          {composerStatus && <SessionPickers session={session} composerStatus={composerStatus} />}
          {status && status.state !== 'idle' && (
            <button type="button" class="round stop" aria-label="Stop" onClick={() => stop(session)}>
              <Icon name="stop" />
            </button>
          )}
        </div>
      </form>
      {composerStatus && <UsageLine {...composerStatus} />}
    </>
  );
}

/** Claude Code has no way to stop a turn and keep its subagents. */
function stop(session: RemoteSession): void {
  const subagents =
    session.status?.background?.filter(({ kind }) => kind === 'subagent').map(({ title }) => title) ?? [];
  if (
    subagents.length === 0 ||
    confirm(`Stop also ends what these subagents do in the background:\n${subagents.join('\n')}`)
  )
    void session.act({ type: 'cancel' });
}

/** A message closes the open cards, so it takes along what is on them. What is in a form is not meant for Claude. */
function carriedDrafts({ draft, cardDrafts, timeline }: RemoteSession): CardDraft[] {
  if (parseCommand(draft.text)) return [];
  const forClaude = timeline.cards.flatMap(({ id, kind }) => (kind === 'form' ? [] : id));
  return cardDrafts.all.filter(({ cardId, words }) => words && forClaude.includes(cardId));
}

/** A touch keyboard has no Shift+Enter, so there Enter stays a new line. */
export function sends(event: KeyboardEvent): boolean {
  const { key, shiftKey, ctrlKey, metaKey } = event;
  if (key !== 'Enter' || shiftKey || isComposing(event)) return false;
  return ctrlKey || metaKey || !matchMedia('(pointer: coarse)').matches;
}

function placeholderFor({ phase, timeline, hasConversation }: RemoteSession): string {
  if (phase === 'ended') return hasConversation ? 'Send a message to resume' : 'This session has ended';
  return timeline.cards.length > 0 ? 'Or reply with a message' : 'Message Claude';
}

function SessionPickers({
  session,
  composerStatus,
}: {
  session: RemoteSession;
  composerStatus: ComposerStatus;
}): VNode {
  const [wanted, setWanted] = useState<Choices>();
  const choose = async (choices: Choices): Promise<void> => {
    setWanted(choices);
    await session.act({ type: 'choose', choices });
    setWanted(undefined);
  };
  return <Pickers choices={{ ...composerStatus, ...wanted }} onChoose={choose} />;
}
