import { asFields, asFieldsList, asText, type Fields } from '../../lib/fields.ts';
import type { Task, ToolCall } from '../../model/tools.ts';
import { roleOf } from './tools.ts';

/** The task list, as the calls that change it leave it. */
export class TaskList {
  readonly #tasks = new Map<string, Task>();

  /** Applies a call that succeeded with this `toolUseResult`, and gives the whole list. */
  apply({ name, input }: ToolCall, data: Fields): Task[] {
    if (roleOf(name) === 'sets-tasks') {
      this.#tasks.clear();
      for (const [index, { content, status }] of asFieldsList(input.todos).entries()) {
        this.#update(`todo-${index}`, { subject: content, status });
      }
    } else if (roleOf(name) === 'adds-task') {
      // Claude Code drops a finished list when the next one begins.
      if ([...this.#tasks.values()].every(({ status }) => status === 'completed')) this.#tasks.clear();
      this.#update(asText(asFields(data.task).id), { subject: input.subject, status: 'pending' });
    } else if (data.success !== false) {
      this.#update(asText(data.taskId) || asText(input.taskId), input);
    }
    return [...this.#tasks.values()];
  }

  #update(id: string, { subject, status }: Fields): void {
    const before = this.#tasks.get(id) ?? { title: `Task ${id}`, status: 'pending' };
    const isKnown = status === 'pending' || status === 'in_progress' || status === 'completed';
    if (status === 'deleted') this.#tasks.delete(id);
    else this.#tasks.set(id, { title: asText(subject) || before.title, status: isKnown ? status : before.status });
  }
}
