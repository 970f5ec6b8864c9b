import { TandemError } from '../../lib/errors.ts';
import { oneLine, quoted } from '../../lib/text.ts';
import type { Hook } from '../hooks/payloads.ts';
import type { ModLink } from '../mod/link.ts';
import type { Calls } from '../stream/calls.ts';
import type { Emit } from '../stream/events.ts';
import { asBackgroundTask, MAX_TITLE_CHARACTERS, RunningTasks } from '../stream/running-tasks.ts';

interface Dependencies {
  link: ModLink;
  calls: Pick<Calls, 'fail'>;
  emit: Emit;
}

/** One Claude's background commands, subagents and schedules: lists them, and stops a task on request. */
export class Background {
  readonly #deps: Dependencies;
  readonly #tasks = new RunningTasks();
  #schedules: string[] = [];
  #goesOnAtReset = false;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  get hasCommands(): boolean {
    return this.#tasks.all.some(({ type }) => type === 'shell' || type === 'monitor');
  }

  noteHook(hook: Hook): void {
    this.#tasks.noteHook(hook);
    if (hook.hook_event_name === 'Stop' && !hook.agent_id)
      this.#schedules = hook.session_crons.map(({ prompt }) => `Schedule: ${oneLine(prompt, MAX_TITLE_CHARACTERS)}`);
    this.#tell();
  }

  /** Says whether Claude is set to go on by itself when its usage limit resets. */
  noteAutomaticContinue(isSet: boolean): void {
    if (isSet === this.#goesOnAtReset) return;
    this.#goesOnAtReset = isSet;
    this.#tell();
  }

  noteEnd(id: string): void {
    this.#tasks.noteEnd(id);
    this.#tell();
  }

  /** No task outlives its Claude. */
  noteExit(): void {
    for (const { id } of this.#tasks.all) this.#tasks.noteEnd(id);
    this.#schedules = [];
    this.#goesOnAtReset = false;
    this.#tell();
  }

  /** Resolves once the task has ended. */
  async stop(id: string): Promise<void> {
    const { link, calls } = this.#deps;
    const task = this.#tasks.all.find((running) => running.id === id);
    if (!task) throw noSuchTask(id);
    if (!link.isUp)
      throw new TandemError(
        'unavailable',
        'Without its mod, Tandem cannot stop one task. Use /tasks in "tandem attach".',
      );
    await link.order('stopTask', id);
    if (task.callId) calls.fail(task.callId, 'Stopped.');
    this.noteEnd(id);
  }

  /** No key stops a workflow. */
  async stopWorkflows(): Promise<void> {
    await Promise.allSettled(this.#tasks.all.filter(({ type }) => type === 'workflow').map(({ id }) => this.stop(id)));
  }

  #tell(): void {
    const tasks = this.#tasks.all.map(asBackgroundTask);
    const scheduled = [...this.#schedules, ...(this.#goesOnAtReset ? ['Going on when the usage limit resets'] : [])];
    const facts = { background: tasks[0] && tasks, scheduled: scheduled.length > 0 ? scheduled : undefined };
    this.#deps.emit({ type: 'status', facts });
  }
}

export function noSuchTask(id: string): TandemError {
  return new TandemError('not-found', `No background task ${quoted(id)} is running. It may have just ended.`);
}
