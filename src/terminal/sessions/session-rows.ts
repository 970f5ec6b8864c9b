import { homedir } from 'node:os';
import type { SessionEntry } from '../../host/client/listing.ts';
import { oneLine } from '../../lib/text.ts';
import { cardSummary } from '../../model/cards.ts';
import { describeActivity, problemOfTurn } from '../../model/outcomes.ts';
import { shortSessionId } from '../../model/session.ts';
import { inline } from '../cards/card-text.ts';
import type { Column } from '../tty/table.ts';

const MAX_CELL_LENGTH = 60;

const AGE_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

export const SESSION_COLUMNS: Column[] = [
  { heading: 'SESSION' },
  { heading: 'NAME', cut: 'end' },
  { heading: 'STATE' },
  { heading: 'DOING', cut: 'end' },
  { heading: 'FOLDER', cut: 'start' },
  { heading: 'BRANCH', cut: 'start' },
  { heading: 'AGE' },
];

/** A session's cells under `SESSION_COLUMNS`. A title stands in for a name in brackets, as it cannot be typed. */
export function sessionRow(session: SessionEntry): string[] {
  const { id, name, title, state, cwd, branch = '-', updatedAt } = session;
  const called = name ?? (title ? `(${oneLine(title, MAX_CELL_LENGTH)})` : '-');
  const doing = oneLine(activityOf(session) ?? '-', MAX_CELL_LENGTH);
  return [
    shortSessionId(id),
    called,
    session.cutOff ? 'cut off' : state,
    doing,
    fromHome(cwd),
    branch,
    age(updatedAt),
  ].map(inline);
}

/** What a session waits for or is doing. */
export function activityOf({ state, pid, live, cutOff, lastTurn }: SessionEntry): string | undefined {
  if (cutOff) return `Was ${describeActivity(cutOff)}`;
  if (!live) return state === 'elsewhere' ? `Open in claude, pid ${pid}` : problemOfTurn(lastTurn);
  const [card] = live.cards;
  if (card) return `${card.kind}: ${cardSummary(card)}`;
  if (state === 'waiting') return `A reply to its question: ${live.asks}`;
  if (state === 'working') return live.doing;
  const task = live.background?.[0];
  return live.scheduled?.[0] ?? problemOfTurn(lastTurn) ?? (task && `In the background: ${task.title}`);
}

/** How a message refers to a session. It is safe to print. */
export function sessionLabel({ id, name }: { id: string; name?: string }): string {
  return name ? inline(name) : shortSessionId(id);
}

export function fromHome(folder: string): string {
  return `${folder}/`.startsWith(`${homedir()}/`) ? `~${folder.slice(homedir().length)}` : folder;
}

function age(since: string): string {
  const seconds = Math.max(0, Date.now() - Date.parse(since)) / 1000;
  const [unit, size] = AGE_UNITS.find(([, length]) => seconds >= length) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
