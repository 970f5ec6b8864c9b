import { cp, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode, messageOf, TandemError } from '../../../lib/errors.ts';
import { readLines } from './lines.ts';
import { claudeIdOf, companionFolder, configFolderOf } from './locations.ts';

/** Writes are gathered up to this size, as a transcript can have a million lines. */
const WRITE_BYTES = 1024 * 1024;
const NEWLINE = Buffer.from('\n');

/** Copies a conversation to a new id, with all that belongs to it. The copy appears whole or not at all. */
export async function copyTranscript(from: string, to: string): Promise<void> {
  const draft = `${to}.tmp`;
  try {
    await mkdir(dirname(to), { recursive: true, mode: 0o700 });
    await writeFile(draft, renamedLines(from, claudeIdOf(to)), { mode: 0o600 });
    await copyIfAny(companionFolder(from), companionFolder(to));
    await copyIfAny(checkpointFolder(from), checkpointFolder(to));
    await rename(draft, to);
  } catch (error) {
    await Promise.allSettled([rm(draft), removeTranscript(to)]);
    throw new TandemError('unavailable', `Cannot copy the conversation to ${to}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

export async function removeTranscript(path: string): Promise<void> {
  for (const each of [path, companionFolder(path), checkpointFolder(path)]) {
    await rm(each, { recursive: true, force: true });
  }
}

/** Holds the copies of edited files that `/rewind` restores. */
function checkpointFolder(transcriptPath: string): string {
  return join(configFolderOf(transcriptPath), 'file-history', claudeIdOf(transcriptPath));
}

async function copyIfAny(from: string, to: string): Promise<void> {
  await cp(from, to, { recursive: true }).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT')) throw error;
  });
}

/** Inside a JSON string every quote is escaped, so only the records' own field matches. All ids have one length. */
function* renamedLines(path: string, claudeId: string): Generator<Buffer> {
  const field = (id: string): string => `"sessionId":"${id}"`;
  const old = field(claudeIdOf(path));
  let batch: Buffer[] = [];
  let written = 0;
  for (const { bytes, end } of readLines(path)) {
    const copy = Buffer.concat([bytes, NEWLINE]);
    const at = copy.lastIndexOf(old);
    if (at >= 0) copy.write(field(claudeId), at);
    batch.push(copy);
    if (end - written < WRITE_BYTES) continue;
    yield Buffer.concat(batch);
    [batch, written] = [[], end];
  }
  yield Buffer.concat(batch);
}
