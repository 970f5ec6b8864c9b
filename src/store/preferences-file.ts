import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { decodeText } from '../lib/decode.ts';
import { hasCode, messageOf, TandemError } from '../lib/errors.ts';
import { isRecord } from '../lib/fields.ts';
import { statePath, writePrivateFile } from '../lib/files.ts';
import { tryLock } from '../lib/lock.ts';
import type { Answer } from '../model/questions.ts';

const FORMAT_VERSION = 1;
/** A writer holds the lock for a few milliseconds, so one that keeps it this long has been suspended. */
const LOCK_TIMEOUT_MS = 10_000;
const LOCK_POLL_MS = 10;

export interface Preference extends Answer {
  question: string;
  /** The project's root folder. Without it the answer holds for every project. */
  project?: string;
}

function preferencesPath(): string {
  return statePath('preferences.json');
}

/** Every stored answer. Throws where the file is damaged or of a newer format. */
export function readPreferences(): Preference[] {
  let file: unknown;
  try {
    file = JSON.parse(decodeText(readFileSync(preferencesPath())));
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw unusable(error instanceof SyntaxError ? 'is damaged: it is not JSON' : `cannot be read: ${messageOf(error)}`);
  }
  const { version, answers } = isRecord(file) ? file : { version: undefined, answers: undefined };
  if (typeof version === 'number' && version > FORMAT_VERSION)
    throw unusable(`was written by a newer Tandem (format ${version})`, 'Upgrade Tandem');
  if (version !== FORMAT_VERSION || !Array.isArray(answers))
    throw unusable('is damaged: it lacks "version" or the list "answers"');
  if (answers.every(isPreference)) return answers;
  throw unusable(`is damaged: answer ${answers.findIndex((entry) => !isPreference(entry)) + 1} has the wrong shape`);
}

/** Reads, changes and replaces the file under a lock, so that two writers lose nothing. */
export async function updatePreferences(change: (stored: Preference[]) => Preference[]): Promise<void> {
  const release = await lock();
  try {
    const file = { version: FORMAT_VERSION, answers: change(readPreferences()) };
    writePrivateFile(preferencesPath(), `${JSON.stringify(file, null, 2)}\n`);
  } finally {
    release();
  }
}

async function lock(): Promise<() => void> {
  const path = `${preferencesPath()}.lock`;
  for (const deadline = Date.now() + LOCK_TIMEOUT_MS; Date.now() < deadline; await sleep(LOCK_POLL_MS)) {
    const release = tryLock(path);
    if (release) return release;
  }
  throw new TandemError('unavailable', `Another Tandem process holds ${path}. Try again once it has ended.`);
}

function isPreference(entry: unknown): entry is Preference {
  return (
    isRecord(entry) &&
    typeof entry.question === 'string' &&
    Array.isArray(entry.picked) &&
    entry.picked.every((label) => typeof label === 'string') &&
    [entry.text, entry.project].every((field) => field === undefined || typeof field === 'string')
  );
}

function unusable(cause: string, remedy = 'Repair or delete it'): TandemError {
  return new TandemError(
    'unavailable',
    `The preferences file ${preferencesPath()} ${cause}. ${remedy}; until then it is left as it is and not used.`,
  );
}
