import type { VNode } from 'preact';
import { Reconnecting } from '../controls/messages.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';

export function Banners({ session }: { session: RemoteSession }): VNode {
  const { phase, problem, hasDied } = session;
  const failed = phase === 'failed';
  return (
    <>
      {phase === 'offline' && <Reconnecting />}
      {phase === 'ended' && hasDied && (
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
