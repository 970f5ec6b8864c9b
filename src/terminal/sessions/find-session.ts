import { claudeIdOf, listTranscripts } from '../../claude/transcript/file/locations.ts';
import { listStoredSessions, type SessionEntry, sessionEntry } from '../../host/client/listing.ts';
import { locate } from '../../host/client/locate.ts';
import { hostedName, hostPid, liveSessionIds, registeredIds } from '../../host/registry.ts';
import { invalidInput, TandemError } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import { describeActivity } from '../../model/outcomes.ts';
import { shortSessionId } from '../../model/session.ts';
import { isSameName } from '../../model/session-name.ts';
import { heldElsewhere } from '../../store/history.ts';
import { listConversations } from '../../store/history-list.ts';
import { peekRecord, recordedIds } from '../../store/session-record.ts';
import { canAsk, pick } from '../tty/pick.ts';
import { SESSION_COLUMNS, sessionRow } from './session-rows.ts';

/** Which sessions a command can work on. */
export type Reach = 'live' | 'any';

/** As many as an error of one line can name, and as many ended ones as a picker offers unasked. */
const MAX_NAMED = 8;
/** A picker's list has to fit on a screen. */
const MAX_OFFERED = 40;
/** A name such as "db" or "123" may begin an id by chance. From these lengths on that is too rare to look for. */
const TELLING_PREFIX: Record<Reach, number> = { live: 4, any: 8 };

/** The id that a SESSION operand means. Where several fit, a terminal gets a picker, and a script an error. */
export async function findSession(operand: string | undefined, reach: Reach): Promise<string> {
  const fitting = await fittingSessions(operand, reach);
  const usable = reach === 'any' ? fitting : fitting.filter(isLive);
  const [only, another] = usable;
  if (!only) throw await notFound(operand, reach, fitting[0]);
  if (!another) return only;

  const sessions = await Promise.all(usable.slice(0, MAX_OFFERED).map(sessionEntry));
  sessions.sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  if (canAsk()) return (await pick('Which session?', SESSION_COLUMNS, sessions, sessionRow)).id;
  const problem = operand === undefined ? 'There is' : `${quoted(operand)} fits`;
  const named = sessions.slice(0, MAX_NAMED).map(described).join(', ') + (usable.length > MAX_NAMED ? ', …' : '');
  throw invalidInput(`${problem} more than one ${kindOf(reach)}. Name one of: ${named}`);
}

/** A name comes before the beginning of an id, and a live session before the newest that has ended. */
export async function fittingSessions(operand: string | undefined, reach: Reach): Promise<string[]> {
  const live = liveSessionIds();
  if (operand === undefined)
    return live.length > 0 || reach === 'live' ? live : (await listStoredSessions(MAX_NAMED)).map(({ id }) => id);
  const word = operand.trim().toLowerCase();
  // An unset shell variable must not stand for whichever session there happens to be.
  if (word === '') throw invalidInput("The session id is empty. Give a session's name or id.");
  const begun = (ids: string[]): string[] => ids.filter((id) => id.toLowerCase().startsWith(word));

  const searches = [
    () => live.filter((id) => isSameName(hostedName(id), word)),
    () => (word.length >= TELLING_PREFIX.live ? begun(live) : []),
    () => (word.length >= TELLING_PREFIX.any ? begun(knownIds()) : []),
    () => storedNamed(word),
    () => begun(reach === 'live' ? live : knownIds()),
  ];
  for (const search of searches) {
    const ids = await search();
    if (ids.length > 0) return [...new Set(await Promise.all(ids.map(async (id) => (await locate(id)).id)))];
  }
  return [];
}

export function knownIds(): string[] {
  return [...new Set([...registeredIds(), ...recordedIds(), ...listTranscripts().map(claudeIdOf)])];
}

async function storedNamed(word: string): Promise<string[]> {
  const { conversations } = await listConversations({ onlyNamed: true, limit: Number.POSITIVE_INFINITY });
  const ids = conversations.filter(({ name }) => isSameName(name, word)).map(({ id }) => id);
  if (ids.some(isLive)) return ids.filter(isLive);
  // A session that was cut off or stopped may have no conversation yet.
  const unbegun = recordedIds().filter((id) => isSameName(peekRecord(id).name, word) && !ids.includes(id));
  const entries = await Promise.all([...ids.slice(0, 1), ...unbegun].map(sessionEntry));
  const named = entries.filter(({ name }) => isSameName(name, word));
  const [newest] = named.sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  return newest ? [newest.id] : [];
}

async function notFound(operand: string | undefined, reach: Reach, stored: string | undefined): Promise<TandemError> {
  const missing = `There is no ${kindOf(reach)}${operand === undefined ? '' : ` ${quoted(operand)}`}.`;
  return new TandemError('not-found', `${missing} ${await remedy(operand, reach, stored)}`);
}

async function remedy(operand: string | undefined, reach: Reach, stored: string | undefined): Promise<string> {
  if (stored) {
    const { state, pid, cutOff } = await sessionEntry(stored);
    if (pid && state === 'elsewhere') return heldElsewhere(pid, stored).message;
    const ended = cutOff ? `It was cut off while ${describeActivity(cutOff)}.` : 'It has ended.';
    return `${ended} Go on with it: tandem send ${shortSessionId(stored)} "your message"`;
  }
  if (operand !== undefined && reach === 'any') return '"tandem ls --all" lists those that there are.';
  return liveSessionIds().length > 0
    ? '"tandem ls" lists the live ones.'
    : 'Start one in an editor, or with "tandem run" or "tandem start".';
}

function described({ id, name, state, cwd }: SessionEntry): string {
  return `${shortSessionId(id)} (${name ? `${quoted(name)}, ` : ''}${state} in ${cwd})`;
}

function kindOf(reach: Reach): string {
  return reach === 'live' ? 'live session' : 'session';
}

function isLive(id: string): boolean {
  return hostPid(id) !== undefined;
}
