import { resolve } from 'node:path';
import { claudeConfigFolder } from '../../claude/install/locate.ts';
import { listLiveSessions } from '../../host/client/connect.ts';
import { listSessions, type SessionEntry } from '../../host/client/listing.ts';
import type { LiveSession } from '../../host/protocol.ts';
import { hostedName } from '../../host/registry.ts';
import { printable, printableJson } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import { pendingWork, type SessionStatus } from '../../model/session.ts';
import { shortSessionId } from '../../model/session-id.ts';
import { cardEntry, cardListing } from '../cards/card-entry.ts';
import { inline } from '../cards/card-text.ts';
import { table } from '../tty/table.ts';
import { activityOf, fromHome, SESSION_COLUMNS, sessionRow } from './session-rows.ts';

/** `tandem ls` */
export async function printSessions({ json, all }: { json?: boolean; all?: boolean }): Promise<void> {
  const { sessions, unreachable, problems } = await listSessions({ stored: all ? Number.POSITIVE_INFINITY : 0 });
  problems.forEach(report);
  if (json) console.log(printableJson(sessions.filter(({ live }) => all || live).map(jsonEntry), 2));
  else if (sessions.length + unreachable.length === 0)
    console.log(all ? 'There are no sessions.' : 'There are no live sessions.');
  else await printTable(sessions, unreachable);
}

async function printTable(sessions: SessionEntry[], unreachable: string[]): Promise<void> {
  const own = resolve(claudeConfigFolder());
  const hasAccounts = sessions.some(({ configFolder = own }) => resolve(configFolder) !== own);
  const columns = hasAccounts ? [...SESSION_COLUMNS, { heading: 'ACCOUNT' }] : SESSION_COLUMNS;
  const account = ({ configFolder = own }: SessionEntry): string[] =>
    hasAccounts ? [inline(fromHome(configFolder))] : [];
  const rows = sessions.map((session) => [...sessionRow(session), ...account(session)]);
  for (const id of unreachable)
    rows.push([shortSessionId(id), inline(hostedName(id) ?? '-'), 'unreachable', ...columns.slice(3).map(() => '-')]);
  console.log((await table(columns, rows, process.stdout.columns || undefined)).join('\n'));
  if (sessions.some(({ cutOff }) => cutOff))
    console.error(
      '"tandem attach" or "tandem send" goes on with a session that was cut off, and "tandem stop" puts it away.',
    );
}

/** `tandem permit ls` */
export async function printCards({ json }: { json?: boolean }): Promise<void> {
  const sessions = await readableSessions();
  const each = <T>(show: (session: LiveSession, card: Card) => T): T[] =>
    sessions.flatMap((session) => session.cards.map((card) => show(session, card)));
  if (json) console.log(printableJson(each(cardEntry), 2));
  else
    console.log([...each(cardListing), ...sessions.flatMap(messageWanted)].join('\n\n') || 'There are no open cards.');
}

/** The live sessions. One that cannot be read is reported, and does not hide the others. */
export async function readableSessions(): Promise<LiveSession[]> {
  const { sessions, unreadable } = await listLiveSessions();
  for (const { problem } of unreadable) report(problem);
  return sessions;
}

/** A question in plain text has no card, but whoever looks here wants to know of it. */
export function messageWanted({ id, cwd, state, cards }: SessionStatus & { cards: Card[] }): string[] {
  if (state !== 'waiting' || cards.length > 0) return [];
  const session = shortSessionId(id);
  return [`Session ${session}, ${inline(cwd)}, waits for a message:\n    tandem chat --session ${session}`];
}

function jsonEntry(session: SessionEntry): Record<string, unknown> {
  const { id, name = null, title, state, cwd, branch = null, updatedAt, pid = null, live } = session;
  const doing = activityOf(session) ?? null;
  const more = {
    account: session.configFolder ?? null,
    cutOff: !!session.cutOff,
    pending: live ? pendingWork(live) : [],
  };
  return { id, name, title, state, doing, cwd, branch, updatedAt, pid, viewers: live?.viewers ?? 0, ...more };
}

function report(problem: string): void {
  console.error(`tandem: ${printable(problem)}`);
}
