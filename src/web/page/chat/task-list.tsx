import type { VNode } from 'preact';
import type { Task } from '../../../model/tools.ts';
import { Icon, type IconName } from '../controls/icons.tsx';

const MARKS: Record<Task['status'], { name: IconName; label: string }> = {
  pending: { name: 'circle', label: 'To do' },
  in_progress: { name: 'spinner', label: 'In progress' },
  completed: { name: 'check', label: 'Done' },
};

export function TaskList({ tasks }: { tasks: Task[] }): VNode | null {
  if (tasks.length === 0) return null;
  const done = tasks.filter(({ status }) => status === 'completed').length;
  return (
    <details class="tasks">
      <summary>
        <Icon name="chevron" />
        <strong>{`Tasks ${done}/${tasks.length}`}</strong>
        <span>{tasks.find(({ status }) => status === 'in_progress')?.title}</span>
      </summary>
      <ul>
        {tasks.map(({ title, status }, index) => (
          <li key={index} class={status}>
            <Icon {...MARKS[status]} />
            {title}
          </li>
        ))}
      </ul>
    </details>
  );
}
