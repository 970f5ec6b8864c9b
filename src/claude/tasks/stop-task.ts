import { setTimeout as sleep } from 'node:timers/promises';
import { TandemError } from '../../lib/errors.ts';
import { KEYS } from '../keyboard/keys.ts';
import type { Claude } from '../process/instance.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { PANEL_KEY_MS, PANEL_SETTLE_MS } from '../timing.ts';
import type { RunningTask } from './running-tasks.ts';
import { isRowOf, readTaskPanel, type TaskList, type TaskPanel, type TaskRow, tasksShownBy } from './task-panel.ts';

/** The other name of `/tasks`, which a project is less likely to have given to a command of its own. */
const PANEL_COMMAND = '/bashes';
/** The list does not scroll, and cuts its labels to fit. */
const ROOM = { cols: 200, rows: 80 };
const MAX_ESCAPES = 4;
const STOP_KEY = 'x';

/** `elsewhere`: the details that were opened are another task's. */
type Attempt = 'pressed' | 'elsewhere' | 'missing';

/**
 * Presses "stop" on one task in Claude's own panel, once its details there show that it is that task. No hook or
 * signal can do it. `running` gives all tasks, oldest first. Throws if nothing was pressed.
 */
export async function pressStop(
  { terminal, input }: Claude,
  task: RunningTask,
  running: () => RunningTask[],
): Promise<void> {
  // Claude can keep a dialog back for a moment, while the box still takes keys.
  if (terminal.look().status?.status === 'waiting') throw dialogIsInTheWay();
  const search = new Search(terminal, task, running);
  let outcome: Attempt | undefined = 'elsewhere';
  while (outcome === 'elsewhere') {
    outcome = await input.withPanel(PANEL_COMMAND, ROOM, {
      isOpen: () => search.look() !== undefined,
      work: () => search.tryNextRow().finally(() => search.close()),
    });
  }
  if (outcome === 'pressed') return;
  if (!outcome) throw dialogIsInTheWay();
  throw new TandemError(
    'unavailable',
    'The task was not found in Claude Code\'s list, so nothing was stopped. Use /tasks in "tandem attach".',
  );
}

export function dialogIsInTheWay(): TandemError {
  return new TandemError(
    'unavailable',
    'Claude Code is asking something, so the task was not stopped. Answer that first.',
  );
}

/** The search for one task among the rows that can be its own. */
class Search {
  readonly #terminal: ClaudeTerminal;
  readonly #task: RunningTask;
  readonly #running: () => RunningTask[];
  #rowsTried = 0;
  #twinsPassed = 0;

  constructor(terminal: ClaudeTerminal, task: RunningTask, running: () => RunningTask[]) {
    this.#terminal = terminal;
    this.#task = task;
    this.#running = running;
  }

  look(): TaskPanel | undefined {
    return readTaskPanel(this.#terminal.screen.frame());
  }

  async tryNextRow(): Promise<Attempt> {
    // With only one task, the panel opens on its details.
    let panel = await this.#settled();
    const wasListed = panel?.type === 'list';
    const nth = this.#rowsTried++;
    if (wasListed) panel = await this.#open('list', (rows) => rows.filter((row) => isRowOf(this.#task, row))[nth]);
    if (panel?.type === 'actions') panel = await this.#open('actions', ([view]) => view);
    if (panel?.type !== 'details') return 'missing';
    // Tasks that look alike in every way are listed newest first.
    const twins = tasksShownBy(panel, this.#running()).reverse();
    const rank = twins.findIndex(({ id }) => id === this.#task.id);
    if (rank < 0 || !panel.canStop || rank !== this.#twinsPassed++) return wasListed ? 'elsewhere' : 'missing';
    await this.#press(STOP_KEY, (next) => next?.type !== 'details' || !next.canStop);
    return 'pressed';
  }

  /** Esc on the input box would interrupt Claude, so it is pressed only on a panel that stays. */
  async close(): Promise<void> {
    for (let escapes = 0; escapes < MAX_ESCAPES; escapes++) {
      const before = await this.#settled();
      if (!before) return;
      await this.#press(KEYS.escape, (panel) => panel?.type !== before.type);
    }
  }

  /** Rows move as tasks come and go, so the one that is wanted is found anew before each key. */
  async #open(type: TaskList['type'], find: (rows: TaskRow[]) => TaskRow | undefined): Promise<TaskPanel | undefined> {
    const listOn = (panel: TaskPanel | undefined): TaskList | undefined => (panel?.type === type ? panel : undefined);
    for (let presses = 0; presses < ROOM.rows; presses++) {
      const list = listOn(this.look());
      const row = list && find(list.rows);
      if (!row) return undefined;
      if (list.at === row.place) {
        await this.#press(KEYS.enter, (panel) => panel !== undefined && panel.type !== type);
        return this.#settled();
      }
      if (!(await this.#press(keyTowards(row.place, list), (panel) => (listOn(panel) ?? list).at !== list.at))) break;
    }
    return undefined;
  }

  async #press(key: string, hasWorked: (panel: TaskPanel | undefined) => boolean): Promise<boolean> {
    this.#terminal.press(key);
    return !!(await this.#terminal.until(() => hasWorked(this.look()), { timeoutMs: PANEL_KEY_MS }));
  }

  async #settled(): Promise<TaskPanel | undefined> {
    await sleep(PANEL_SETTLE_MS);
    return this.look();
  }
}

function keyTowards(place: number, { at, isFlat }: TaskList): string {
  if (!isFlat) return (at ?? 0) < place ? KEYS.down : KEYS.up;
  const typed = String(at ?? '');
  return String(place).startsWith(typed) ? String(place).charAt(typed.length) : KEYS.backspace;
}
