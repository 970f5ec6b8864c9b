import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { printable } from '../../../lib/text.ts';
import type { BackgroundTask } from '../../../model/session.ts';
import type { Task } from '../../../model/tools.ts';
import { Icon, type IconName } from '../controls/icons.tsx';
import type { RemoteSession } from '../remote/remote-session.ts';

const KIND_NAMES: Record<BackgroundTask['kind'], string> = { command: 'Command', subagent: 'Subagent' };

const MARKS: Record<Task['status'], { name: IconName; label: string }> = {
  pending: { name: 'circle', label: 'To do' },
  in_progress: { name: 'spinner', label: 'In progress' },
  completed: { name: 'check', label: 'Done' },
};

export function BackgroundList({ session }: { session: RemoteSession }): VNode | null {
  const tasks = session.status?.background ?? [];
  if (tasks.length === 0) return null;
  return (
    <details class="tasks">
      <summary>
        <Icon name="chevron" />
        <strong>{`${tasks.length} in the background`}</strong>
      </summary>
      <ul>
        {tasks.map((task) => (
          <Row key={task.id} task={task} session={session} />
        ))}
      </ul>
    </details>
  );
}

function Row({ task: { id, kind, title }, session }: { task: BackgroundTask; session: RemoteSession }): VNode {
  const [isStopping, setStopping] = useState(false);
  const stop = async (): Promise<void> => {
    setStopping(true);
    await session.act({ type: 'stop-task', taskId: id });
    setStopping(false);
  };
  return (
    <li class="background-task">
      <span>
        <small>{KIND_NAMES[kind]}</small> {printable(title)}
      </span>
      <button type="button" class="quiet" aria-label={`Stop ${title}`} disabled={isStopping} onClick={stop}>
        {isStopping ? 'Stopping…' : 'Stop'}
      </button>
    </li>
  );
}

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
