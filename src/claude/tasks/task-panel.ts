import type { Frame } from '../screen/frame.ts';
import type { RunningTask } from './running-tasks.ts';

const TOP_RULE = /^[─▔]{20}/;
const FOOTER = /\besc\S* to (close|go back)/i;
const HIGHLIGHT = /^\s*❯ /;
/** `❯ ● label   status`, or for a teammate `@name: status`. */
const ROW = /^\s*(?:❯\s+)?(?:(@[^\s:]+):|[^\w\s@❯] (.+?)(?: {2,}\S.*)?$)/;
/** In screen reader mode: `3. running: label, status`. */
const FLAT_ROW = /^(\d+)\. (?:\(selected\) )?(?:(@[^\s:]+(?=:)|View$)|\w+: (.+), )/;
const FLAT_PROMPT = /^Select with numbers.*:(?: (\d+))?$/;
/** A task's name is in its first lines, and further down are its prompt and output, which can be anything. */
const HEADING_LINES = 3;

export interface TaskRow {
  label: string;
  /** Its line on the screen, or in screen reader mode the number to type. */
  place: number;
}

/** Claude's list of background tasks. `at` is the place of its highlight, or the number typed so far. */
export interface TaskList {
  /** In screen reader mode a row leads to its `actions`, of which only the one that shows the details is a row here. */
  type: 'list' | 'actions';
  rows: TaskRow[];
  at: number | undefined;
  isFlat: boolean;
}

export interface TaskDetails {
  type: 'details';
  lines: string[];
  canStop: boolean;
}

export type TaskPanel = TaskList | TaskDetails;

/** Reads the screen as that panel, which is right only once its command has been sent. */
export function readTaskPanel({ lines, isFlat = false }: Frame): TaskPanel | undefined {
  const top = lines.findLastIndex((line) => (isFlat ? /^(you: \/|Background$)/ : TOP_RULE).test(line));
  const body = lines.slice(top + 1).filter((line) => line.trim());
  const footer = body.slice(-2).join(' ');
  if (top < 0 || !FOOTER.test(footer)) return undefined;
  if (isFlat && body.some((line) => FLAT_PROMPT.test(line))) {
    const type = body.some((line) => line.startsWith('Actions for ')) ? 'actions' : 'list';
    return { type, isFlat, ...readFlatList(body) };
  }
  if (/^Background( tasks)?$/.test(body[0]?.trim() ?? '')) return { type: 'list', isFlat, ...readList(body) };
  return { type: 'details', lines: body.map((line) => line.trim()), canStop: /\bx to stop/.test(footer) };
}

/** Whether this row can be that task's. A long label is cut, so it can be several tasks'. */
export function isRowOf({ label }: RunningTask, row: TaskRow): boolean {
  return shows(row.label, label);
}

/** Which of these tasks the details can be about. */
export function tasksShownBy({ lines }: TaskDetails, tasks: RunningTask[]): RunningTask[] {
  const heading = lines.slice(0, HEADING_LINES);
  const command = /^Command:(.*?)^Output\b/ms.exec(lines.join('\n'))?.[1];
  const shells = tasks.filter(({ type, label }) => type === 'shell' && command !== undefined && shows(command, label));
  const named = shells.filter(({ description }) => shows(heading[0] ?? '', description));
  if (shells.length > 0) return named.length > 0 ? named : shells;
  const parts = heading.flatMap((line) => [line, ...line.split(/ › | \(| {2,}| · /)]);
  return tasks.filter(({ type, label }) => type !== 'shell' && parts.some((part) => shows(part, label)));
}

function readList(body: string[]): Pick<TaskList, 'rows' | 'at'> {
  const rows = body.flatMap((line, place) => {
    const [, teammate, label = teammate] = ROW.exec(line.trimEnd()) ?? [];
    return label ? [{ label, place }] : [];
  });
  const at = body.findIndex((line) => HIGHLIGHT.test(line));
  return { rows, at: at < 0 ? undefined : at };
}

function readFlatList(body: string[]): Pick<TaskList, 'rows' | 'at'> {
  const rows = body.flatMap((line) => {
    const [, number, bare, label = bare] = FLAT_ROW.exec(line) ?? [];
    return label ? [{ label, place: Number(number) }] : [];
  });
  const typed = body.map((line) => FLAT_PROMPT.exec(line.trimEnd())?.[1]).findLast(Boolean);
  return { rows, at: typed ? Number(typed) : undefined };
}

/** Whether the screen's words are this text, however they are wrapped or cut. */
function shows(words: string, text: string): boolean {
  const [shown = '', whole = ''] = [words, text].map((each) => each.replace(/\s/g, ''));
  return shown.endsWith('…') ? whole.startsWith(shown.slice(0, -1)) : shown !== '' && shown === whole;
}
