import { asFields, type Fields } from '../../lib/fields.ts';
import { oneLine } from '../../lib/text.ts';
import type { ToolCall, ToolContent } from '../../model/tools.ts';
import { blocksOf, imagesOf, textsOf } from './content.ts';
import * as describe from './describe.ts';
import { withCell, withFile } from './preview.ts';
import * as finish from './results.ts';

const MAX_TITLE_CHARACTERS = 120;

/** What a session has to do about a tool's calls, beyond showing them. */
type Role =
  | 'asks-question'
  | 'asks-for-plan'
  /** Its output grows in a file while the turn waits for it. */
  | 'has-live-output'
  | 'sets-tasks'
  | 'adds-task'
  | 'updates-task'
  | 'changes-folder'
  | 'starts-monitor'
  | 'stops-background-task'
  /** In Auto mode a subagent gives its report to this tool, and its parent's result only points there. */
  | 'hands-back-report';

interface Tool {
  describe?(input: Fields, cwd: string): describe.Facts;
  /** Adds what only the disk can tell, for a permission card. */
  preview?(call: ToolCall, path: string): ToolCall;
  finish?(call: ToolCall, text: string, data: Fields): Partial<ToolCall>;
  role?: Role;
}

/** All that Tandem knows of Claude's tools by name. Any other shows its whole input and its result as it is. */
const TOOLS = new Map(
  Object.entries<Tool>({
    AskUserQuestion: { describe: describe.questions, finish: finish.answers, role: 'asks-question' },
    EnterPlanMode: { describe: () => ({ kind: 'switch_mode', title: 'Enter plan mode' }), finish: () => ({}) },
    ExitPlanMode: { describe: describe.plan, finish: finish.plan, role: 'asks-for-plan' },
    Bash: { describe: describe.shell, finish: finish.shell, role: 'has-live-output' },
    PowerShell: { describe: describe.shell, finish: finish.shell },
    Read: { describe: describe.read, finish: finish.read },
    Edit: { describe: describe.editFile, preview: withFile, finish: finish.edit },
    Write: { describe: describe.writeFile, preview: withFile, finish: finish.edit },
    NotebookEdit: { describe: describe.notebookEdit, preview: withCell, finish: finish.notebookEdit },
    Glob: { describe: describe.glob },
    Grep: { describe: describe.grep },
    WebFetch: { describe: describe.webFetch, finish: finish.prose },
    WebSearch: { describe: describe.webSearch, finish: finish.webSearch },
    Skill: { describe: describe.skill, finish: finish.skill },
    ToolSearch: { describe: describe.toolSearch, finish: finish.toolSearch },
    Agent: { describe: describe.subagent, finish: finish.subagent },
    Task: { describe: describe.subagent, finish: finish.subagent },
    Workflow: { describe: describe.workflow, finish: finish.workflow },
    SendMessage: { describe: describe.message, finish: finish.message },
    SubagentHandback: { role: 'hands-back-report' },
    Monitor: { role: 'starts-monitor' },
    TaskStop: { role: 'stops-background-task' },
    TodoWrite: { role: 'sets-tasks' },
    TaskCreate: { role: 'adds-task' },
    TaskUpdate: { role: 'updates-task' },
    EnterWorktree: { role: 'changes-folder' },
    ExitWorktree: { role: 'changes-folder' },
  }),
);

export function roleOf(name = ''): Role | undefined {
  return TOOLS.get(name)?.role;
}

/** Claude's own question tool, or an MCP server's of the same name. */
export function isQuestionTool(name: string): boolean {
  return roleOf(name.replace(/^mcp__.+__/, '')) === 'asks-question';
}

/** Whether a tool only changes the task list, which viewers show in place of its calls. */
export function isTaskTool(name: string): boolean {
  const role = roleOf(name);
  return role === 'sets-tasks' || role === 'adds-task' || role === 'updates-task';
}

/** What Claude's own dialog for this call asks. An MCP server's question tool shows a form of its own. */
export function askedFor({ name }: { name: string }): 'question' | 'plan' | 'permission' {
  if (roleOf(name) === 'asks-question') return 'question';
  return roleOf(name) === 'asks-for-plan' ? 'plan' : 'permission';
}

export interface ToolUse {
  id: string;
  name: string;
  input: unknown;
  cwd: string;
  parentId?: string;
}

/** What can be said of a call from its input alone. */
export function describeCall({ id, name, input, cwd, parentId }: ToolUse): ToolCall {
  const fields = asFields(input);
  const describer = isQuestionTool(name) ? describe.questions : TOOLS.get(name)?.describe;
  const facts = describer?.(fields, cwd) ?? describe.unfamiliar(name, fields);
  return {
    id,
    name,
    status: 'pending',
    input: fields,
    locations: [],
    details: [],
    result: [],
    ...facts,
    title: oneLine(facts.title, MAX_TITLE_CHARACTERS) || oneLine(name, MAX_TITLE_CHARACTERS) || 'Tool call',
    ...(parentId && { parentId }),
  };
}

/** The call as it ran, where that was with other input than the model's. A diff is taken from its result already. */
export function withInput(call: ToolCall, input: Fields, cwd: string): ToolCall {
  const { title, locations, details, shell } = describeCall({ id: call.id, name: call.name, input, cwd });
  const isDiffOfResult = call.kind === 'edit' && call.status === 'completed';
  return {
    ...call,
    input,
    title,
    locations,
    ...(!isDiffOfResult && { details }),
    ...(shell && { shell: { ...call.shell, ...shell } }),
  };
}

/** The call as a permission card shows it. */
export function previewCall(call: ToolCall): ToolCall {
  const path = call.locations[0]?.path;
  return (path && TOOLS.get(call.name)?.preview?.(call, path)) || call;
}

export interface ToolResult {
  /** What the model is told. */
  content: unknown;
  isError: boolean;
  /** The record's `toolUseResult`: the tool's own account, which not every record has. */
  data: unknown;
}

/** The call's state once it has this result. Only one whose work goes on in the background is still running. */
export function finishCall(call: ToolCall, { content, isError, data }: ToolResult): ToolCall {
  const blocks = blocksOf(content);
  const text = textsOf(blocks).join('\n');
  if (isError) return { ...call, ...finish.failure(call, text) };
  const finisher = TOOLS.get(call.name)?.finish ?? finish.verbatim;
  const finished: ToolCall = { ...call, status: 'completed', ...finisher(call, text, asFields(data)) };
  const images = imagesOf(blocks).map((image): ToolContent => ({ type: 'image', ...image }));
  return { ...finished, result: [...finished.result, ...images] };
}
