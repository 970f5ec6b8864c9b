import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import { asCount, asFields, asFieldsList, asText, type Fields } from '../../lib/fields.ts';
import { oneLine } from '../../lib/text.ts';
import type { ToolCall, ToolContent } from '../../model/tools.ts';
import { code, markdown } from './content.ts';
import { isQuestionTool } from './questions.ts';

const MAX_TITLE_CHARACTERS = 120;

export interface ToolUse {
  id: string;
  name: string;
  input: unknown;
  cwd: string;
  parentId?: string;
}

type Facts = Pick<ToolCall, 'kind' | 'title'> & Partial<Pick<ToolCall, 'details' | 'locations' | 'shell' | 'question'>>;
type Describer = (input: Fields, cwd: string) => Facts;

const DESCRIBERS = new Map<string, Describer>(
  Object.entries<Describer>({
    Bash: shell,
    PowerShell: shell,
    Read: read,
    Edit: (input, cwd) => edit('Edit', input.file_path, cwd, asText(input.old_string) || null, input.new_string),
    Write: (input, cwd) => edit('Write', input.file_path, cwd, null, input.content),
    NotebookEdit: notebookEdit,
    Glob: (input, cwd) => search('Find files', input, cwd),
    Grep: (input, cwd) => search('Search for', input, cwd),
    WebFetch: ({ url, prompt }) => ({
      kind: 'fetch',
      title: `Fetch ${asText(url)}`,
      details: [...code(asText(url)), ...markdown(asText(prompt))],
    }),
    WebSearch: (input) => ({ kind: 'fetch', title: `Search the web for ${asText(input.query)}`, details: json(input) }),
    Skill: ({ skill, args }) => ({ kind: 'other', title: `Use skill ${asText(skill)}`, details: code(asText(args)) }),
    Agent: subagent,
    Task: subagent,
    Workflow: workflow,
    SendMessage: message,
    ToolSearch: ({ query }) => ({ kind: 'search', title: `Load tools: ${asText(query).replace(/^select:/, '')}` }),
    EnterPlanMode: () => ({ kind: 'switch_mode', title: 'Enter plan mode' }),
    ExitPlanMode: ({ plan }) => ({ kind: 'switch_mode', title: 'Review the plan', details: markdown(asText(plan)) }),
  }),
);

/** What can be said of a call from its input alone. */
export function describeCall({ id, name, input, cwd, parentId }: ToolUse): ToolCall {
  const fields = asFields(input);
  const describer = isQuestionTool(name) ? questions : DESCRIBERS.get(name);
  const facts = describer?.(fields, cwd) ?? unfamiliar(name, fields);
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

/** The title is the command itself: the model's description of it is not what runs. */
function shell(input: Fields): Facts {
  const command = asText(input.command);
  const remarks = [
    asText(input.description),
    input.run_in_background === true ? 'Runs in the background.' : '',
    input.dangerouslyDisableSandbox === true ? 'Runs outside the sandbox.' : '',
  ];
  const details = [...code(command, 'sh'), ...remarks.flatMap(markdown)];
  return { kind: 'execute', title: command, details, shell: { command } };
}

function read(input: Fields, cwd: string): Facts {
  const { shown, locations } = place(input.file_path, cwd);
  const [offset, limit] = [asCount(input.offset), asCount(input.limit)];
  const line = offset || 1;
  const range = limit ? ` (lines ${line}–${line + limit - 1})` : offset ? ` (from line ${line})` : '';
  return {
    kind: 'read',
    title: `Read ${shown}${range}`,
    locations: offset ? locations.map(({ path }) => ({ path, line })) : locations,
  };
}

function edit(verb: string, file: unknown, cwd: string, oldText: string | null, newText: unknown): Facts {
  const { shown, locations } = place(file, cwd);
  const details = locations.map(({ path }): ToolContent => ({ type: 'diff', path, oldText, newText: asText(newText) }));
  return { kind: 'edit', title: `${verb} ${shown}`, locations, details };
}

function notebookEdit(input: Fields, cwd: string): Facts {
  const { shown, locations } = place(input.notebook_path, cwd);
  const cell = asText(input.cell_id) ? `cell ${input.cell_id}` : 'a cell';
  const action =
    input.edit_mode === 'insert' ? 'Add a cell' : `${input.edit_mode === 'delete' ? 'Delete' : 'Edit'} ${cell}`;
  return { kind: 'edit', title: `${action} in ${shown}`, locations, details: code(asText(input.new_source)) };
}

function search(verb: string, input: Fields, cwd: string): Facts {
  const { shown, locations } = place(input.path, cwd);
  const scope = [shown, asText(input.glob)].filter(Boolean).join(', ');
  return { kind: 'search', title: `${verb} ${asText(input.pattern)}${scope && ` in ${scope}`}`, locations };
}

function subagent({ description, prompt }: Fields): Facts {
  return { kind: 'think', title: asText(description) || 'Subagent', details: markdown(asText(prompt)) };
}

/** The script is what runs, so it is shown whole, with whatever else the call gives. */
function workflow({ script, ...rest }: Fields): Facts {
  const named = /\bname:\s*(['"`])(.*?)\1/.exec(asText(script))?.[2];
  const title = `Run workflow ${named ?? (asText(rest.name) || asText(rest.scriptPath))}`;
  return { kind: 'think', title, details: [...code(asText(script), 'js'), ...json(rest)] };
}

function message(input: Fields): Facts {
  const summary = asText(input.summary);
  const details = typeof input.message === 'string' ? markdown(input.message) : json(input);
  return { kind: 'other', title: `Message to ${asText(input.to)}${summary && `: ${summary}`}`, details };
}

function questions(input: Fields): Facts {
  const asked = asFieldsList(input.questions);
  const listed = asked.map(({ question, options }) => {
    const choices = asFieldsList(options).map(({ label, description }) =>
      [`- ${asText(label)}`, asText(description)].filter(Boolean).join(': '),
    );
    return [asText(question), ...choices].join('\n');
  });
  const more = asked.length > 1 ? ` (and ${asked.length - 1} more)` : '';
  return {
    kind: 'other',
    title: `${asText(asked[0]?.question)}${more}`,
    details: listed.flatMap(markdown),
    question: {},
  };
}

/** An MCP server's tool, or one newer than this code. Its whole input is shown, as nothing says what matters in it. */
function unfamiliar(name: string, input: Fields): Facts {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  const subject = asText(input.description) && `: ${input.description}`;
  return { kind: 'other', title: server ? `${tool} (${server})` : `${name}${subject}`, details: json(input) };
}

function json(input: Fields): ToolContent[] {
  return Object.keys(input).length > 0 ? code(JSON.stringify(input, null, 2), 'json') : [];
}

/** A path as a location, which is absolute, and as a person reads it, which is relative inside the working folder. */
function place(file: unknown, cwd: string): { shown: string; locations: { path: string }[] } {
  const given = asText(file);
  if (!given) return { shown: '', locations: [] };
  const path = given.startsWith('~/') ? resolve(homedir(), given.slice(2)) : resolve(cwd, given);
  const inside = relative(cwd, path);
  return { shown: /^\.\.(\/|$)/.test(inside) ? path : inside || '.', locations: [{ path }] };
}
