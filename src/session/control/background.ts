import type { Hook } from '../../claude/hooks/payloads.ts';
import type { Claude } from '../../claude/process/instance.ts';
import { asBackgroundTask, RunningTasks } from '../../claude/tasks/running-tasks.ts';
import { dialogIsInTheWay, pressStop } from '../../claude/tasks/stop-task.ts';
import { TASK_STOP_MS } from '../../claude/timing.ts';
import { TandemError } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import { Emitter, Serial } from '../../lib/waiting.ts';
import type { OpenCards } from '../state/open-cards.ts';
import type { Status } from '../state/status.ts';

interface Uses {
  status: Pick<Status, 'update'>;
  cards: Pick<OpenCards, 'all'>;
}

/** The running Claude's background commands and subagents: lists them, and stops one on request. */
export class Background {
  readonly #uses: Uses;
  readonly #changed = new Emitter();
  readonly #stops = new Serial();
  #tasks = new RunningTasks();
  #claude: Claude | undefined;

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  get hasTeammate(): boolean {
    return this.#tasks.all.some(({ type }) => type === 'teammate');
  }

  /** No task outlives its Claude. */
  watch(claude: Claude): void {
    this.#claude = claude;
    void claude.terminal.exited.then(() => {
      this.#tasks = new RunningTasks();
      this.#tell();
    });
  }

  noteHook(hook: Hook): void {
    if (this.#claude?.terminal.gone.aborted) return;
    this.#tasks.noteHook(hook);
    this.#tell();
  }

  noteEnd(id: string): void {
    this.#tasks.noteEnd(id);
    this.#tell();
  }

  /** Resolves once the task has ended. One stop at a time, as each changes the list that the next one reads. */
  stop(id: string): Promise<void> {
    return this.#stops.run(async () => {
      const task = this.#tasks.all.find((running) => running.id === id);
      if (!task || !this.#claude)
        throw new TandemError('not-found', `No background task ${quoted(id)} is running. It may have just ended.`);
      // A subagent in the background asks with no dialog, and may be the very one to stop.
      if (this.#uses.cards.all.some(({ askedBy }) => !askedBy)) throw dialogIsInTheWay();
      const hasEnded = (): boolean => !this.#tasks.has(id);
      await pressStop(this.#claude, task, () => this.#tasks.all).catch((error: unknown) => {
        if (!hasEnded()) throw error;
      });
      if (!(await this.#changed.until(hasEnded, { timeoutMs: TASK_STOP_MS })))
        throw new TandemError('claude-failed', 'Claude Code has not stopped the task. Use /tasks in "tandem attach".');
    });
  }

  #tell(): void {
    const tasks = this.#tasks.all.map(asBackgroundTask);
    this.#uses.status.update({ background: tasks.length > 0 ? tasks : undefined });
    this.#changed.emit();
  }
}
