import type { VNode } from 'preact';
import { shortSessionId } from '../../../model/session-id.ts';
import { Reconnecting } from '../controls/messages.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';
import { Draft, NEW_SESSION } from '../state/draft.ts';
import { SCREENS } from '../state/route.ts';

export function Banners({ session, isElsewhere }: { session: RemoteSession; isElsewhere: boolean }): VNode {
  const { phase, problem, hasDied, hasConversation, draft } = session;
  const startAnew = (): void => {
    new Draft(NEW_SESSION).add(draft);
    draft.clear();
    location.assign(`#${SCREENS.newSession}`);
  };
  const failed = phase === 'failed';
  return (
    <>
      {phase === 'offline' && <Reconnecting />}
      {isElsewhere && (
        <p class="banner warning" role="status">
          <span>
            A plain <code>claude</code> has this conversation open. To bring it here, type <code>/exit</code> there.
            Then send a message, or run <code>tandem attach {shortSessionId(session.id)}</code>.
          </span>
        </p>
      )}
      {phase === 'ended' && !hasConversation && (
        <p class="banner warning" role="status">
          <span>This session ended before it had a conversation.</span>
          <button type="button" onClick={startAnew}>
            Start anew
          </button>
        </p>
      )}
      {phase === 'ended' && hasDied && hasConversation && (
        <p class="banner warning" role="alert">
          <span>This session was cut off, by a crash or a shutdown. The conversation is kept.</span>
          <button type="button" onClick={() => session.act({ type: 'resume' })}>
            Go on
          </button>
        </p>
      )}
      {problem && (
        <p class="banner error" role="alert">
          <span>{problem}</span>
          <button type="button" onClick={() => (failed ? session.retry() : session.report(undefined))}>
            {failed ? 'Try again' : 'Dismiss'}
          </button>
        </p>
      )}
    </>
  );
}
