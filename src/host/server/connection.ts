import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { Session } from '../../session/session.ts';
import { Channel } from '../channel.ts';
import type { HostMethods, ViewerMethods } from '../protocol.ts';
import type { Presence } from './presence.ts';
import type { Terminals, TerminalViewer } from './terminals.ts';

export interface Host {
  session: Session;
  presence: Presence;
  terminals: Terminals;
  lifetime: Lifetime;
  notifyWith(command: string): void;
}

/** Serves one connection to the host's socket until it closes. */
export function serveConnection(
  socket: Socket,
  { session, presence, terminals, lifetime, notifyWith }: Host,
): Channel<ViewerMethods, HostMethods> {
  const { audience, cards, feed, status } = session;
  const channel = new Channel<ViewerMethods, HostMethods>(socket);
  const viewerId = randomUUID();
  const gone = new AbortController();
  const terminal: TerminalViewer = {
    backlog: () => channel.backlog,
    output: (data) => channel.notify('terminalOutput', { data }),
    exit: (exitCode) => channel.notify('terminalExit', { exitCode }),
  };
  let lingers = false;

  const assertOpen = (): void => {
    if (lifetime.ended) throw new TandemError('host-closing', 'The session is ending. Try again in a moment.');
  };
  const done = (_: unknown): null => null;

  channel.serve({
    describe: () => {
      assertOpen();
      return { ...status.current, pid: process.pid, viewers: audience.size, cards: cards.all };
    },
    reply: ({ cardId, reply }) => cards.reply(cardId, reply, viewerId),
    outcome: async ({ cardId, wait }) => (await cards.outcome(cardId, wait ? gone.signal : undefined)) ?? null,

    join: (identity) => {
      assertOpen();
      lingers = identity.lingers === true;
      audience.add(viewerId, identity.name, identity.view);
      const position = { feedId: feed.id, next: feed.next };
      return { viewerId, status: status.current, cards: cards.all, history: feed.mark, position };
    },
    read: ({ from }) => feed.read(from, gone.signal),
    setView: ({ view }) => done(audience.setView(viewerId, view)),
    keepAlive: () => done(presence.keepAlive()),
    notifyWith: ({ command }) => done(notifyWith(command)),
    leave: () => {
      lingers = false;
      return null;
    },

    prompt: ({ promptId, prompt }) => {
      assertOpen();
      return done(session.prompt({ promptId, prompt, viewerId }));
    },
    steer: ({ prompt }) => session.steer({ prompt, viewerId }),
    cancel: () => done(session.cancel()),
    stopTask: ({ id }) => {
      throw new TandemError('not-found', `No background task has the id ${id}.`);
    },
    choose: (choices) => {
      session.switcher.choose(choices);
      return status.current;
    },
    abstain: ({ cardId }) => done(audience.abstain(viewerId, cardId)),

    openTerminal: (size) => terminals.open(terminal, size).then(done),
    closeTerminal: () => done(terminals.close(terminal)),
    terminalInput: ({ data }) => done(terminals.type(terminal, data)),
    terminalResize: (size) => done(terminals.resize(terminal, size)),
  });
  channel.onDrain(() => terminals.caughtUp(terminal));
  void channel.closed.then(() => {
    gone.abort();
    if (lingers) presence.linger();
    audience.remove(viewerId);
    terminals.close(terminal);
  });
  return channel;
}
