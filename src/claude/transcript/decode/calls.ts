import { asFields, asText, type Fields } from '../../../lib/fields.ts';
import type { ToolCall } from '../../../model/tools.ts';
import { bounded, markdown, tagged, unescapeXml } from '../../tools/content.ts';
import { TaskList } from '../../tools/tasks.ts';
import { describeCall, finishCall, isTaskTool, roleOf } from '../../tools/tools.ts';
import type { TranscriptEntry } from './entries.ts';

/** What a `<task-notification>` says of background work. */
export interface TaskReport {
  taskId: string;
  callId: string;
  /** Empty for a monitor's event, after which it goes on. */
  status: string;
  summary: string;
  /** A subagent's report, a workflow's value, or a monitor's event. */
  result: string;
}

const STOPPED = { status: 'killed', summary: 'Stopped.', result: '' };

export function taskReportsIn(notifications: string): TaskReport[] {
  return notifications
    .split(/^<task-notification>/m)
    .slice(1)
    .map((body) => {
      // The result is a model's text, in which these tags could occur too.
      const [head = ''] = body.split(/<result>|<event>/, 1);
      const field = (name: string): string => unescapeXml(tagged(head, name) ?? '');
      return {
        taskId: field('task-id'),
        callId: field('tool-use-id'),
        status: field('status'),
        summary: field('summary'),
        result: unescapeXml(tagged(body, 'result') ?? tagged(body, 'event') ?? ''),
      };
    });
}

/** Pairs each tool call with its result. */
export class OpenCalls {
  readonly #cwd: string;
  readonly #open = new Map<string, ToolCall>();
  readonly #reported = new Set<string>();
  /** The call that started each background command, by the id of its task. */
  readonly #commands = new Map<string, string>();
  readonly #tasks = new TaskList();

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  begin({ id, name, input }: Fields): TranscriptEntry[] {
    if (typeof id !== 'string') return [];
    const call = describeCall({ id, name: asText(name), input, cwd: this.#cwd });
    this.#open.set(id, call);
    return isTaskTool(call.name) ? [] : [{ type: 'tool', call }];
  }

  finish({ tool_use_id, content, is_error }: Fields, data: unknown): TranscriptEntry[] {
    const begun = this.#open.get(asText(tool_use_id));
    if (!begun) return [];
    const call = finishCall(begun, { content, isError: is_error === true, data });
    if (call.status === 'running') this.#open.set(call.id, call);
    else this.#open.delete(call.id);
    if (call.isBackground) this.#commands.set(asText(asFields(data).backgroundTaskId), call.id);
    // No report comes of a task that Claude has stopped itself.
    const stopped = roleOf(call.name) === 'stops-background-task' && this.#commands.get(asText(asFields(data).task_id));
    if (stopped) return [...this.report({ ...STOPPED, callId: stopped }), { type: 'tool', call }];
    if (!isTaskTool(call.name) || call.status === 'failed') return [{ type: 'tool', call }];
    return [{ type: 'tasks', tasks: this.#tasks.apply(call, asFields(data)) }];
  }

  /** Ends the call that started a background command or a workflow, or started or resumed a subagent. */
  report({ callId, status, summary, result }: Omit<TaskReport, 'taskId'>): TranscriptEntry[] {
    const call = this.#open.get(callId);
    if (call?.status !== 'running' || !status) return [];
    this.#reported.add(callId);
    return [this.#end(call, status === 'completed' ? 'completed' : 'failed', result || summary)];
  }

  /** Whether a report has become this call's result. True only once, as a later report under its id is another. */
  takeReported(callId: string): boolean {
    return this.#reported.delete(callId);
  }

  /** Fails the calls whose result will never come: Claude Code was killed, or the record is broken. */
  abandon({ background }: { background: boolean }): TranscriptEntry[] {
    const lost = [...this.#open.values()].filter(({ status }) => background || status === 'pending');
    return lost.flatMap((call) => {
      const ended = this.#end(call, 'failed', 'No result was recorded.');
      return isTaskTool(call.name) ? [] : ended;
    });
  }

  #end(call: ToolCall, status: 'completed' | 'failed', text: string): TranscriptEntry {
    this.#open.delete(call.id);
    const exitCode = call.shell && /exit code (\d+)\)?$/.exec(text)?.[1];
    const shell = call.shell && { ...call.shell, ...(exitCode && { exitCode: Number(exitCode) }) };
    return { type: 'tool', call: { ...call, status, result: markdown(bounded(text)), ...(shell && { shell }) } };
  }
}
