import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { Session } from '../../session/session.ts';
import { Channel } from '../channel.ts';
import type { HostMethods, LiveSession, Snapshot, ViewerMethods } from '../protocol.ts';
import type { Outbox } from './outbox.ts';
import type { Presence } from './presence.ts';
import type { Progress } from './progress.ts';
import type { Terminals, TerminalViewer } from './terminals.ts';

export interface Host {
  session: Session;
  presence: Presence;
  progress: Progress;
  outbox: Outbox;
  terminals: Terminals;
  lifetime: Lifetime;
  notifyWith(command: string): void;
}

/** Serves one connection to the host's socket until it closes. */
export function serveConnection(
  socket: Socket,
  { session, presence, progress, outbox, terminals, lifetime, notifyWith }: Host,
): Channel<ViewerMethods, HostMethods> {
  const { viewers, cards, eventLog, status } = session;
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
  const describe = (): LiveSession => {
    assertOpen();
    return {
      ...status.current,
      pid: process.pid,
      viewers: viewers.size,
      cards: cards.all,
      updatedAt: new Date(progress.updatedAt).toISOString(),
      problem: progress.problem,
      queued: outbox.queued,
      outlivesViewers: presence.outlivesViewers,
      questions: session.spec.questions,
    };
  };
  const snapshot = (): Snapshot => {
    assertOpen();
    const position = { feedId: eventLog.id, next: eventLog.next };
    return { viewerId, status: status.current, cards: cards.all, history: eventLog.mark, position };
  };

  channel.serve({
    describe,
    settled: () => progress.settled(gone.signal).then(describe),
    observe: snapshot,
    send: ({ promptId, prompt }) => {
      assertOpen();
      return outbox.send({ promptId, prompt, viewerId });
    },
    stopTurn: () => {
      const over = progress.turnOver(gone.signal);
      session.cancel();
      return over.then(done);
    },
    rename: ({ name }) => done(session.naming.rename(name)),
    screen: () => session.runner.claude?.terminal.screen.frame().lines.join('\n').trimEnd() ?? '',
    reply: ({ cardId, reply }) => session.reply(cardId, reply, viewerId),
    outcome: async ({ cardId, wait }) => (await cards.outcome(cardId, wait ? gone.signal : undefined)) ?? null,

    join: (identity) => {
      assertOpen();
      lingers = identity.lingers === true;
      viewers.add(viewerId, identity.name, identity.view);
      return snapshot();
    },
    read: ({ from }) => eventLog.read(from, gone.signal),
    setView: ({ view }) => done(viewers.setView(viewerId, view)),
    keepAlive: () => done(presence.keepAlive()),
    notifyWith: ({ command }) => done(notifyWith(command)),
    askOnCards: () => {
      session.spec.questions = 'card';
      return null;
    },
    leave: () => {
      lingers = false;
      return null;
    },

    prompt: ({ promptId, prompt }) => {
      assertOpen();
      return done(session.prompt({ promptId, prompt, viewerId }));
    },
    steer: ({ prompt, messageId }) => session.steer({ prompt, viewerId, messageId }),
    receipt: ({ messageId }) => session.receipts.of(messageId).then(done),
    cancel: () => done(session.cancel()),
    stopTask: ({ id }) => session.background.stop(id).then(done),
    choose: (choices) => {
      session.modeAndModel.choose(choices);
      return status.current;
    },
    abstain: ({ cardId }) => done(viewers.abstain(viewerId, cardId)),

    openTerminal: (size) => terminals.open(terminal, size).then(done),
    closeTerminal: () => done(terminals.close(terminal)),
    terminalInput: ({ data }) => done(terminals.type(terminal, data)),
    terminalResize: (size) => done(terminals.resize(terminal, size)),
  });
  channel.onDrain(() => terminals.caughtUp(terminal));
  void channel.closed.then(() => {
    gone.abort();
    if (lingers) presence.linger();
    viewers.remove(viewerId);
    terminals.close(terminal);
  });
  return channel;
}
