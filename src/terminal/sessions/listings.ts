import { join, resolve } from 'node:path';
import { claudeConfigFolder } from '../../claude/install/locate.ts';
import { listLiveSessions } from '../../host/client/connect.ts';
import { listSessions, type SessionEntry, searchSessions } from '../../host/client/listing.ts';
import type { LiveSession } from '../../host/protocol.ts';
import { hostedName } from '../../host/registry.ts';
import { invalidInput } from '../../lib/errors.ts';
import { realFolder } from '../../lib/files.ts';
import { checkoutOf } from '../../lib/git/repository.ts';
import { printable, printableJson } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import { pendingWork, type SessionStatus, shortSessionId } from '../../model/session.ts';
import { describeSpent, formatCost, spentFields, sumSpent } from '../../model/tokens.ts';
import type { WorktreeState } from '../../store/worktrees.ts';
import { worktreeState } from '../../store/worktrees.ts';
import { cardEntry, cardListing } from '../cards/card-entry.ts';
import { inline, lines } from '../cards/card-text.ts';
import type { Column } from '../tty/table.ts';
import { table } from '../tty/table.ts';
import { activityOf, fromHome, SESSION_COLUMNS, sessionRow } from './session-rows.ts';

export interface ListFlags {
  json?: boolean;
  all?: boolean;
  search?: string;
  here?: boolean;
  limit?: number;
}

type Row = SessionEntry & { worktree?: WorktreeState };

/** `tandem ls` */
export async function printSessions(flags: ListFlags): Promise<void> {
  const { json, search, here, limit = Number.POSITIVE_INFINITY } = flags;
  if (search?.trim() === '') throw invalidInput('The search is empty. Give one or more words.');
  const all = flags.all || search !== undefined;
  const isFiltered = search !== undefined || here;
  const { sessions, unreachable, problems } = await listSessions({
    stored: all ? (isFiltered ? Number.POSITIVE_INFINITY : limit) : 0,
  });
  problems.forEach(report);
  const wanted = sessions.filter(({ live, cwd }) => (all || live || !json) && (!here || isHere(cwd)));
  const rows: Row[] = [];
  for (const session of search ? await searchSessions(wanted, search, limit) : wanted.slice(0, limit))
    rows.push({ ...session, worktree: await worktreeState(session.cwd) });
  if (json) console.log(printableJson(rows.map(jsonEntry), 2));
  else if (rows.length > 0 || (unreachable.length > 0 && !isFiltered))
    await printTable(rows, isFiltered ? [] : unreachable);
  else
    console.log(
      search ? 'No session has these words.' : `There are no ${all ? '' : 'live '}sessions${here ? ' here' : ''}.`,
    );
}

/** In this repository or one of its worktrees, or outside any, in or under this folder. */
function isHere(folder: string): boolean {
  const repository = checkoutOf('.')?.repository;
  return repository
    ? checkoutOf(folder)?.repository === repository
    : `${realFolder(folder)}/`.startsWith(join(realFolder('.'), '/'));
}

async function printTable(sessions: Row[], unreachable: string[]): Promise<void> {
  const own = resolve(claudeConfigFolder());
  const hasAccounts = sessions.some(({ configFolder = own }) => resolve(configFolder) !== own);
  const optional: (Column & { cell(row: Row): string | false | undefined })[] = [
    { heading: 'COST', cell: ({ spent }) => spent?.costUsd !== undefined && formatCost(spent.costUsd) },
    { heading: 'WORKTREE', cut: 'end', cell: ({ worktree }) => worktree && describeWorktree(worktree) },
    { heading: 'ACCOUNT', cell: ({ configFolder = own }) => hasAccounts && fromHome(configFolder) },
  ];
  const shown = optional.filter(({ cell }) => sessions.some(cell));
  const columns = [...SESSION_COLUMNS, ...shown];
  const rows = sessions.map((session) => [
    ...sessionRow(session),
    ...shown.map(({ cell }) => inline(cell(session) || '-')),
  ]);
  for (const id of unreachable)
    rows.push([shortSessionId(id), inline(hostedName(id) ?? '-'), 'unreachable', ...columns.slice(3).map(() => '-')]);
  const [heading, ...body] = await table(columns, rows, process.stdout.columns || undefined);
  const total = sumSpent(sessions.map(({ spent }) => spent));
  // In a pipe a session keeps to one line.
  const gap = process.stdout.isTTY ? '\n' : '';
  const found = body.map((line, at) => (sessions[at]?.match ? `${line}${gap}  │ ${inline(sessions[at].match)}` : line));
  console.log(lines(heading, ...found, !!total.tokens && `In all: ${describeSpent(total)}.`));
  if (sessions.some(({ cutOff }) => cutOff))
    console.error(
      '"tandem attach" or "tandem send" goes on with a session that was cut off, and "tandem stop" puts it away.',
    );
}

function describeWorktree({ uncommitted, ahead }: WorktreeState): string {
  return (
    [uncommitted > 0 && `${uncommitted} uncommitted`, ahead > 0 && `${ahead} ahead`].filter(Boolean).join(', ') ||
    'clean'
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

function jsonEntry(session: Row): Record<string, unknown> {
  const { id, name = null, title, state, cwd, branch = null, updatedAt, pid = null, live } = session;
  const doing = activityOf(session) ?? null;
  const more = {
    account: session.configFolder ?? null,
    cutOff: !!session.cutOff,
    pending: live ? pendingWork(live) : [],
    ...spentFields(session.spent),
    worktree: session.worktree ?? null,
    match: session.match ?? null,
  };
  return { id, name, title, state, doing, cwd, branch, updatedAt, pid, viewers: live?.viewers ?? 0, ...more };
}

function report(problem: string): void {
  console.error(`tandem: ${printable(problem)}`);
}
