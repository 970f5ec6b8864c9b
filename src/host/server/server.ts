import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { unlockWorktree } from '../../claude/install/worktree.ts';
import type { Failure } from '../../lib/errors.ts';
import { Lifetime } from '../../lib/lifetime.ts';
import { tryLock } from '../../lib/lock.ts';
import { log } from '../../lib/log.ts';
import type { SessionSpec } from '../../model/session.ts';
import { Session } from '../../session/session.ts';
import { startNotifier } from '../../session/state/notifier.ts';
import { findConversation } from '../../store/history.ts';
import { settleLeftWork } from '../../store/outcomes.ts';
import { RecordKeeper, recordedIds } from '../../store/session-record.ts';
import { claudeIdOfSession, type HostFiles, hostFiles, liveSessionIds } from '../registry.ts';
import { type Host, serveConnection } from './connection.ts';
import { clearFolders, makeFolders, sweep, writeInfo } from './folders.ts';
import { keepOutcomes } from './keep-outcomes.ts';
import { Presence } from './presence.ts';
import { Progress } from './progress.ts';
import { Terminals } from './terminals.ts';

/** Time for a client to set the mode and model, or to turn out to have wanted only the lists. */
const WARM_UP_AFTER_MS = 500;

const STOPPED: Failure = { code: 'host-lost', message: 'The session was stopped. Send a message to go on with it.' };

const STOPPED_UNBEGUN: Failure = {
  code: 'host-lost',
  message: 'The session was stopped before it had a conversation.',
};

/** Becomes the session's host for as long as `lifetime` lasts. False if the session has one. */
export async function hostSession(spec: SessionSpec, lifetime: Lifetime): Promise<boolean> {
  const files = hostFiles(spec.id);
  const release = tryLock(files.lock);
  if (!release) return false;
  lifetime.onEnd(release);
  await clearFolders(spec.id);
  lifetime.onEnd(() => clearFolders(spec.id));
  makeFolders(files);
  const record = new RecordKeeper(spec.id);
  const ownerOf = (claudeId: string, isPicked: boolean): string | undefined =>
    [...liveSessionIds(), ...(isPicked ? recordedIds() : [])].find(
      (id) => id !== spec.id && claudeIdOfSession(id) === claudeId,
    );
  const session = new Session(spec, await findConversation(spec.id), { folder: files.scratch, record, ownerOf });
  settleLeftWork(spec.id, record);
  if (spec.name) session.naming.rename(spec.name);
  publishName(session, files);
  keepOutcomes(spec.id, session.eventLog);
  lifetime.onEnd(() => unlockWorktree(session.status.current.cwd));
  const notifyWith = notifiers(session, lifetime);
  if (spec.notify) notifyWith(spec.notify);
  lifetime.onEnd(() => session.runner.close());
  let isUnwanted = false;
  const presence = new Presence(session, () => {
    isUnwanted = true;
    void lifetime.end();
  });
  if (spec.keepAlive) presence.keepAlive();
  const progress = new Progress(session, record);
  await listen(files.socket, {
    session,
    presence,
    progress,
    terminals: new Terminals(session),
    lifetime,
    notifyWith,
  });

  const swept = sweep();
  lifetime.onEnd(() => {
    const isAsked = isUnwanted || existsSync(files.stopRequest);
    session.close(
      (isAsked ? undefined : progress.noteCutOff()) ??
        (record.current.transcripts.length > 0 ? STOPPED : STOPPED_UNBEGUN),
    );
    return swept;
  });
  // Whatever keeps Claude from starting now is reported to the first prompt.
  const warmUp = (): unknown => session.runner.ensure().catch(() => log.info('Claude did not warm up'));
  if (spec.start !== 'on-demand') setTimeout(warmUp, spec.start === 'now' ? 0 : WARM_UP_AFTER_MS);
  return true;
}

function publishName({ eventLog, status }: Session, files: HostFiles): void {
  let published: string | undefined;
  const publish = (): void => {
    if (status.current.name === published) return;
    published = status.current.name;
    writeInfo(files, published);
  };
  eventLog.added.on(publish);
  publish();
}

/** Gives the function that adds a `--notify` command. Each runs once, however many viewers name it. */
function notifiers({ eventLog, cards, status }: Session, lifetime: Lifetime): (command: string) => void {
  const commands = new Set<string>();
  // A lifetime ends in reverse order, and the session's last turn must still be told.
  const own = new Lifetime();
  lifetime.onEnd(() => own.end());
  return (command) => {
    if (commands.has(command)) return;
    commands.add(command);
    startNotifier({ command, eventLog, lifetime: own, present: { status: status.current, cards: cards.all } });
  };
}

async function listen(path: string, host: Host): Promise<void> {
  const channels = new Set<{ close(): void }>();
  const server = createServer((socket) => {
    const channel = serveConnection(socket, host);
    channels.add(channel);
    void channel.closed.then(() => channels.delete(channel));
  });
  await once(server.listen(path), 'listening');
  server.on('error', (error) => log.error('the socket failed', error));
  host.lifetime.onEnd(async () => {
    server.close();
    // Lets the last events out.
    await nextTurn();
    for (const channel of channels) channel.close();
  });
}
