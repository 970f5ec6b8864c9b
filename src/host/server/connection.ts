import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { claudeConfigFolder } from '../../claude/install/locate.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import { noSuchTask } from '../../claude/run/background.ts';
import { TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { isLost, isOnItsWay } from '../../model/messages.ts';
import { describeCardOutcome, describeLoss } from '../../model/outcomes.ts';
import type { Session } from '../../session/session.ts';
import type { Request } from '../../session/turn/messages.ts';
import { Channel } from '../channel.ts';
import type { Delivery, HostMethods, LiveSession, Snapshot, ViewerMethods } from '../protocol.ts';
import type { Presence } from './presence.ts';
import type { Progress } from './progress.ts';
import type { Terminals, TerminalViewer } from './terminals.ts';

export interface Host {
  session: Session;
  presence: Presence;
  progress: Progress;
  terminals: Terminals;
  lifetime: Lifetime;
  notifyWith(command: string): void;
}

/** Serves one connection to the host's socket until it closes. */
export function serveConnection(
  socket: Socket,
  { session, presence, progress, terminals, lifetime, notifyWith }: Host,
): Channel<ViewerMethods, HostMethods> {
  const { viewers, cards, eventLog, status, messages } = session;
  const channel = new Channel<ViewerMethods, HostMethods>(socket);
  const viewerId = randomUUID();
  const gone = new AbortController();
  const terminal: TerminalViewer = {
    backlog: () => channel.backlog,
    output: (data) => channel.notify('terminalOutput', { data }),
    exit: (ending) => channel.notify('terminalExit', ending),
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
      asks: progress.asks,
      updatedAt: new Date(progress.updatedAt).toISOString(),
      lastTurn: progress.lastTurn,
      configFolder: claudeConfigFolder(claudeEnvironment(session.spec)),
      queued: messages.all.filter(isOnItsWay).length,
      outlivesViewers: presence.outlivesViewers,
      questions: session.spec.questions,
    };
  };
  const snapshot = (): Snapshot => {
    assertOpen();
    const position = { feedId: eventLog.id, next: eventLog.next };
    return {
      viewerId,
      status: status.current,
      cards: cards.all,
      messages: messages.all,
      commands: session.router.commands,
      history: eventLog.mark,
      position,
      losses: session.losses,
    };
  };

  channel.serve({
    describe,
    settled: () => progress.settled(gone.signal).then(describe),
    observe: async () => {
      // The transcript lags behind the last turn, and only it leaves out what a rewind has taken back.
      if (!session.turns.current) await session.runner.claude?.written();
      return snapshot();
    },
    send: ({ id, prompt }) => {
      assertOpen();
      return sendUnattended(session, presence, { id, prompt, viewerId });
    },
    stopTurn: () => {
      const over = progress.turnOver(gone.signal);
      session.cancel();
      return over.then(done);
    },
    written: async () => done(await session.runner.claude?.written()),
    rename: ({ name }) => done(session.naming.rename(name)),
    screen: () => session.runner.claude?.process.terminal.screen.frame().lines.join('\n').trimEnd() ?? '',
    reply: async ({ cardId, reply, next = [] }) => {
      const { outcome, remark } = await session.answering.reply(cardId, reply, viewerId);
      session.sendFirst(next.map((sending) => ({ ...sending, viewerId })));
      return [describeCardOutcome(outcome), remark].filter(Boolean).join(' ');
    },
    outcome: async ({ cardId, wait }) => {
      const outcome = await cards.outcome(cardId, wait ? gone.signal : undefined);
      return outcome ? describeCardOutcome(outcome) : null;
    },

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
    relistCommands: () => done(session.runner.claude?.relistCommands()),
    leave: () => {
      lingers = false;
      return null;
    },

    prompt: ({ id, prompt }) => {
      assertOpen();
      return done(session.prompt({ id, prompt, viewerId }));
    },
    steer: ({ id, prompt }) => {
      assertOpen();
      return session.steer({ id, prompt, viewerId });
    },
    cancel: () => done(session.cancel()),
    stopTask: ({ id }) => session.runner.claude?.background.stop(id).then(done) ?? Promise.reject(noSuchTask(id)),
    rewind: ({ recordId }) => session.rewind(recordId, viewerId),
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

/**
 * Sends a message whose sender does not stay, and keeps the session alive until its turn has ended. Resolves as soon as
 * Claude has it or something stands in its way, and fails if Claude did not take it.
 */
async function sendUnattended(session: Session, presence: Presence, request: Request): Promise<Delivery> {
  const { eventLog, messages, cards, status } = session;
  const isBehindTurn = status.current.state === 'working';
  const isNew = !messages.get(request.id);
  session.send(request);
  if (isNew) {
    const release = presence.hold();
    const stopListening = eventLog.added.on((event) => {
      if (event.type !== 'turn-end' || !event.messageIds.includes(request.id)) return;
      stopListening();
      release();
    });
  }
  const isSettled = (): boolean => !isOnItsWay(messages.get(request.id) ?? { state: 'taken' });
  await eventLog.added.until(() => isBehindTurn || cards.all.length > 0 || isSettled());
  // The card that a command opens is also its receipt, which must win.
  await setImmediate();
  const message = messages.get(request.id);
  if (message && isLost(message))
    throw new TandemError(
      message.setback.type === 'failed' ? message.setback.error.code : 'unavailable',
      describeLoss(message),
    );
  return isSettled() ? 'sent' : 'queued';
}
