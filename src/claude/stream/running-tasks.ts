import { asFields, asText, type Fields } from '../../lib/fields.ts';
import { oneLine } from '../../lib/text.ts';
import type { BackgroundTask } from '../../model/session.ts';
import type { Hook } from '../hooks/payloads.ts';
import { launchIn } from '../tools/launches.ts';
import { roleOf } from '../tools/tools.ts';

export const MAX_TITLE_CHARACTERS = 120;
const TYPES = ['shell', 'monitor', 'subagent', 'teammate', 'workflow'] as const;

/** A piece of Claude's background work. */
export interface RunningTask {
  id: string;
  type: (typeof TYPES)[number];
  /** For a shell it is the command. */
  label: string;
  description: string;
  callId?: string;
  /** The subagent that started it, with which it ends. */
  ownerId?: string;
}

export function asBackgroundTask({ id, type, label, description, callId }: RunningTask): BackgroundTask {
  const kind = type === 'shell' || type === 'monitor' ? 'command' : 'subagent';
  const title = type === 'teammate' || type === 'workflow' ? `${label}: ${description}` : label;
  return { id, kind, title: oneLine(title, MAX_TITLE_CHARACTERS), ...(callId && { callId }) };
}

/** One Claude's background work. Hooks tell what starts, the transcript what ends, and each Stop corrects both. */
export class RunningTasks {
  readonly #running = new Map<string, RunningTask>();
  /** Kept, as news of an end can overtake a hook that still has the task running, and a subagent can be resumed. */
  readonly #ended = new Map<string, RunningTask | undefined>();

  /** Oldest first. */
  get all(): RunningTask[] {
    return [...this.#running.values()];
  }

  has(id: string): boolean {
    return this.#running.has(id);
  }

  noteHook(hook: Hook): void {
    if (hook.hook_event_name === 'Stop' && hook.background_tasks) this.#agreeWith(hook.background_tasks);
    if (hook.hook_event_name === 'SubagentStart' && hook.agent_id) this.#revive(hook.agent_id);
    if (hook.hook_event_name !== 'PostToolUse') return;
    const account = asFields(hook.tool_response);
    const launch = launchIn(account);
    if (roleOf(hook.tool_name) === 'stops-background-task') this.noteEnd(asText(account.task_id));
    if (launch?.kind === 'subagent' && !launch.isBackground) this.noteEnd(launch.id);
    const started = startedBy(hook.tool_name, hook.tool_input ?? {}, account);
    if (!started || this.#ended.has(started.id)) return;
    const task = this.#running.get(started.id) ?? started;
    this.#running.set(task.id, { ...task, callId: hook.tool_use_id, ownerId: hook.agent_id });
  }

  noteEnd(id: string): void {
    this.#ended.set(id, this.#running.get(id) ?? this.#ended.get(id));
    this.#running.delete(id);
    for (const task of this.all) if (task.ownerId === id && task.type === 'shell') this.noteEnd(task.id);
  }

  #revive(id: string): void {
    const task = this.#ended.get(id);
    this.#ended.delete(id);
    if (task) this.#running.set(id, task);
  }

  #agreeWith(listed: Fields[]): void {
    const before = new Map(this.#running);
    const teammates = this.all.filter(({ type }) => type === 'teammate');
    this.#running.clear();
    for (const told of listed.filter(({ status }) => status === 'running' || status === 'pending').flatMap(asListed)) {
      // A teammate is listed under an id that nothing else uses.
      const known =
        told.type === 'teammate'
          ? teammates.find(({ id, description }) => description === told.description && !this.has(id))
          : (before.get(told.id) ?? told);
      if (known && !this.#ended.has(known.id)) this.#running.set(known.id, known);
    }
    for (const [id, task] of before) if (!this.has(id)) this.#ended.set(id, task);
  }
}

function startedBy(tool: string | undefined, input: Fields, account: Fields): RunningTask | undefined {
  const description = asText(input.description) || asText(account.summary);
  const shellId = asText(account.backgroundTaskId);
  if (shellId) return { id: shellId, type: 'shell', label: asText(input.command), description };
  if (roleOf(tool) === 'starts-monitor' && asText(account.taskId))
    return { id: asText(account.taskId), type: 'monitor', label: description, description };
  const launch = launchIn(account);
  if (!launch) return undefined;
  if (launch.kind === 'teammate') return { id: launch.id, type: 'teammate', label: `@${launch.name}`, description };
  if (launch.kind === 'workflow')
    return { id: launch.id, type: 'workflow', label: launch.name, description: asText(account.summary) };
  return launch.isBackground
    ? { id: launch.id, type: 'subagent', label: description || 'Subagent', description }
    : undefined;
}

function asListed({ id, type: named, description, command, name }: Fields): RunningTask[] {
  const type = TYPES.find((known) => known === named);
  const label = asText(type === 'shell' ? command : name) || asText(description);
  return type && asText(id) ? [{ id: asText(id), type, label, description: asText(description) }] : [];
}
