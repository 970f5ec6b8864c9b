import { listLiveSessions } from '../../host/client/connect.ts';
import type { LiveSession } from '../../host/protocol.ts';
import { oneLine, printable, printableJson } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import { cardCommands } from '../../model/replies/card-commands.ts';
import { shortSessionId } from '../../model/session-id.ts';
import { cardText, inline, lines } from '../cards/card-text.ts';

const MAX_TITLE_LENGTH = 60;

/** `tandem ls` */
export async function printSessions({ json }: { json?: boolean }): Promise<void> {
  const sessions = await readableSessions();
  const entries = sessions.map(({ id, cwd, title, state, pid, viewers }) => ({ id, cwd, title, state, pid, viewers }));
  if (json) console.log(printableJson(entries, 2));
  else console.log(sessions.length > 0 ? sessionTable(sessions) : 'There are no live sessions.');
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
  for (const { problem } of unreadable) console.error(`tandem: ${printable(problem)}`);
  return sessions;
}

export function cardHeading({ id, cwd }: LiveSession, { kind }: Card): string {
  return `A ${kind} in session ${shortSessionId(id)}, ${inline(cwd)}`;
}

function cardListing(session: LiveSession, card: Card): string {
  const commands = cardCommands(session.id, card).map(({ label, command }) => `  ${inline(label)}:\n    ${command}`);
  return `${lines(cardHeading(session, card), cardText(card))}\n\n${lines(...commands)}`;
}

/** A question in plain text has no card, but whoever looks here wants to know of it. */
function messageWanted({ id, cwd, state, cards }: LiveSession): string[] {
  if (state !== 'waiting' || cards.length > 0) return [];
  const session = shortSessionId(id);
  return [`Session ${session}, ${inline(cwd)}, waits for a message:\n    tandem chat --session ${session}`];
}

function cardEntry({ id: sessionId, cwd }: LiveSession, card: Card): Record<string, unknown> {
  const { id, kind, title, options, explanation, warning } = card;
  return { id, sessionId, kind, title, input: inputOf(card), options, cwd, explanation, warning };
}

function inputOf(card: Card): Record<string, unknown> {
  if (card.kind === 'dialog') return { text: card.text };
  if (card.kind === 'form') return { server: card.server, message: card.message, schema: card.schema };
  return card.kind === 'plan' ? { ...card.call.input, plan: card.plan } : card.call.input;
}

function sessionTable(sessions: LiveSession[]): string {
  const rows = [
    ['SESSION', 'STATE', 'VIEWERS', 'FOLDER', 'TITLE'],
    ...sessions.map(({ id, state, viewers, cwd, title }) =>
      [shortSessionId(id), state, String(viewers), cwd, oneLine(title, MAX_TITLE_LENGTH)].map(inline),
    ),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
