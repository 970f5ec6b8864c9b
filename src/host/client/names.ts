import { createHash } from 'node:crypto';
import { statSync, utimesSync } from 'node:fs';
import { appendName } from '../../claude/transcript/decode/titles.ts';
import { runningClaudes } from '../../claude/transcript/file/locations.ts';
import { hasCode, invalidInput, TandemError } from '../../lib/errors.ts';
import { statePath } from '../../lib/files.ts';
import { tryLock } from '../../lib/lock.ts';
import { quoted } from '../../lib/text.ts';
import { shortSessionId } from '../../model/session.ts';
import { isSameName, readName } from '../../model/session-name.ts';
import { hostedName, hostPid, liveSessionIds } from '../registry.ts';
import { withHost } from './connect.ts';
import { locate, locateOwn } from './locate.ts';

/** Names a live or ended session, also for `claude --resume`. Gives the name as it is stored. */
export async function renameSession(sessionId: string, typed: string): Promise<string> {
  const name = readName(typed);
  const { id } = await locate(sessionId);
  await claimingName(name, id, async () => {
    try {
      await withHost(id, (host) => host.call('rename', { name }));
    } catch (error) {
      if (!hasCode(error, 'not-found') || hostPid(id) !== undefined) throw error;
      await renameStored(id, name);
    }
  });
  return name;
}

/**
 * Runs `give`, which gives the session this name, unless another that is running has it or is being given it. The name
 * of an ended session is free, so that a task can have the same one each day.
 */
export async function claimingName<T>(name: string, sessionId: string, give: () => Promise<T>): Promise<T> {
  const taken = (by: string): TandemError =>
    invalidInput(`The name ${quoted(name)} is taken by ${by}. Pick another, or rename or end that one.`);
  const release = tryLock(statePath('names', createHash('sha256').update(name.toLowerCase()).digest('hex')));
  if (!release) throw taken('a session that is starting');
  try {
    const rival = liveSessionIds().find((id) => id !== sessionId && isSameName(hostedName(id), name));
    if (rival) throw taken(`the live session ${shortSessionId(rival)}`);
    // Claude Code would add some words to the name by itself.
    const pid = await plainClaudeNamed(name);
    if (pid) throw taken(`a Claude Code outside Tandem (pid ${pid})`);
    return await give();
  } finally {
    release();
  }
}

async function plainClaudeNamed(name: string): Promise<number | undefined> {
  for (const { pid, claudeId, name: theirs } of runningClaudes()) {
    if (isSameName(theirs, name) && (await locate(claudeId)).state !== 'live') return pid;
  }
  return undefined;
}

async function renameStored(id: string, name: string): Promise<void> {
  const location = await locateOwn(id);
  const path = location.state === 'ended' && location.conversation.transcripts.at(-1)?.path;
  if (!path) throw new TandemError('not-found', `There is no session ${id}. "tandem ls --all" lists them.`);
  // Lists go by the time of the file, and a new name is no use of the session.
  const { atimeMs, mtimeMs } = statSync(path);
  appendName(path, name);
  utimesSync(path, atimeMs / 1000, mtimeMs / 1000);
}
