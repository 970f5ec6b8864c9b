import { existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlockWorktree } from '../../claude/install/worktree.ts';
import { endOrphans } from '../../claude/process/orphans.ts';
import { TandemError } from '../../lib/errors.ts';
import { makePrivateFolder, namesIn, writePrivateFile } from '../../lib/files.ts';
import { tryLock } from '../../lib/lock.ts';
import { log } from '../../lib/log.ts';
import { findConversation } from '../../store/history.ts';
import { forgetSession } from '../../store/outcomes.ts';
import { peekRecord } from '../../store/session-record.ts';
import { PROTOCOL_VERSION } from '../protocol.ts';
import { type HostFiles, hostFiles, hostPid, registeredIds } from '../registry.ts';

// Only the holder of a session's lock touches its folders.

export function writeInfo({ info }: HostFiles, name?: string): void {
  writePrivateFile(info, JSON.stringify({ version: PROTOCOL_VERSION, name }));
}

export function makeFolders(files: HostFiles): void {
  const { scratch } = files;
  writeInfo(files);
  makePrivateFolder(dirname(scratch));
  // In the shared temporary folder, someone else could have made this one first.
  const parent = lstatSync(dirname(scratch));
  if (!parent.isDirectory() || parent.uid !== process.getuid?.() || parent.mode & 0o022) {
    throw new TandemError(
      'unavailable',
      `${dirname(scratch)} is not a folder of yours alone. Remove it, or set TANDEM_HOME to a short path.`,
    );
  }
  makePrivateFolder(scratch);
}

/** Ends what is left of the session's Claudes, and removes all that lasts only as long as they do. */
export async function clearFolders(sessionId: string): Promise<void> {
  const { folder, scratch } = hostFiles(sessionId);
  const wasUsed = existsSync(folder);
  await Promise.all(namesIn(scratch).map((name) => endOrphans(join(scratch, name))));
  for (const path of [scratch, folder]) rmSync(path, { recursive: true, force: true });
  if (!wasUsed) return;
  const conversation = await findConversation(sessionId);
  const { cwd, transcripts, work, lastTurn } = peekRecord(sessionId);
  const isUnsent =
    !!work || !!lastTurn?.unsent.some(({ setback }) => setback.type === 'failed' && setback.error.code === 'host-lost');
  if (conversation) unlockWorktree(conversation.workingFolder);
  // A session without a conversation leaves nothing behind but a message that its end has kept from Claude.
  else if ((cwd || lastTurn) && !isUnsent && !transcripts.some(({ path }) => existsSync(path)))
    forgetSession(sessionId);
}

/** Clears up after hosts that were killed. */
export async function sweep(): Promise<void> {
  for (const id of registeredIds().filter((registered) => hostPid(registered) === undefined)) {
    try {
      const release = tryLock(hostFiles(id).lock, 'to-tidy');
      if (release) await clearFolders(id).finally(release);
    } catch (error) {
      log.error(`could not clear up after session ${id}`, error);
    }
  }
}
