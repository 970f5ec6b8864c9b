import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { claudeIdOf, findTranscript } from '../claude/transcript/file/locations.ts';
import { summarize } from '../claude/transcript/summary.ts';
import { TandemError } from '../lib/errors.ts';
import { isRecord } from '../lib/fields.ts';
import { namesIn, readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';
import { isSessionId } from '../model/session.ts';
import { forgetOutcomes } from './outcomes.ts';
import { forgetChoices } from './session-choices.ts';

const FORMAT_VERSION = 1;

const storedSession = z.object({
  cwd: z.string(),
  /** Oldest first. `borrowed` is a conversation of its own that the session went to with `/resume`. */
  transcripts: z.array(
    z.object({
      path: z.string().check(z.refine((path) => path.endsWith('.jsonl') && isSessionId(claudeIdOf(path)))),
      borrowed: z.boolean(),
    }),
  ),
});

/** Which of Claude's transcripts a session has had. The conversation itself is only in those. */
export type StoredSession = z.infer<typeof storedSession>;

/** Notes that the session's Claude now writes this transcript. */
export function recordTranscript(sessionId: string, cwd: string, path: string): void {
  const known = transcriptsOf(sessionId);
  const claudeId = claudeIdOf(path);
  // The file may have moved, so it is known by its id.
  const before = known.find((transcript) => claudeIdOf(transcript.path) === claudeId);
  const summary = before || claudeId === sessionId ? undefined : summarize(path);
  const isOwnBranch = summary?.branchOf === claudeIdOf(known.at(-1)?.path ?? '');
  const borrowed = before?.borrowed ?? (summary?.prompted === true && !isOwnBranch);
  const others = known.filter((transcript) => transcript !== before);
  writeSession(sessionId, { cwd, transcripts: [...others, { path, borrowed }] });
}

export function writeSession(sessionId: string, session: StoredSession): void {
  writePrivateFile(fileOf(sessionId), `${JSON.stringify({ version: FORMAT_VERSION, ...session }, null, 2)}\n`);
}

/** A broken file counts as none, which leaves the transcripts to stand as conversations of their own. */
export function readSession(sessionId: string): StoredSession | undefined {
  const path = fileOf(sessionId);
  const content = readJsonIfAny(path);
  if (isRecord(content) && Number(content.version) > FORMAT_VERSION) {
    throw new TandemError('unavailable', `${path} was written by a newer Tandem. Upgrade to open this session.`);
  }
  return storedSession.safeParse(content).data;
}

/** The stored session, or else the conversation that a plain `claude` began under this id. */
export function transcriptsOf(sessionId: string): StoredSession['transcripts'] {
  return readSession(sessionId)?.transcripts ?? ownTranscript(sessionId);
}

export function storedSessionIds(): string[] {
  return namesIn(statePath('sessions'))
    .map((name) => name.replace(/\.json$/, ''))
    .filter(isSessionId);
}

export function forgetSession(sessionId: string): void {
  rmSync(fileOf(sessionId), { force: true });
  forgetOutcomes(sessionId);
  forgetChoices(sessionId);
}

function ownTranscript(sessionId: string): StoredSession['transcripts'] {
  const path = findTranscript(sessionId);
  return path ? [{ path, borrowed: false }] : [];
}

function fileOf(sessionId: string): string {
  if (!isSessionId(sessionId)) throw new TandemError('not-found', `There is no session ${JSON.stringify(sessionId)}.`);
  return statePath('sessions', `${sessionId}.json`);
}
