import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import { asCount, asFieldsList, asText, type Fields } from '../../lib/fields.ts';
import type { ToolCall, ToolContent } from '../../model/tools.ts';
import { code, markdown } from './content.ts';

// What can be said of each kind of call from its input alone.

export type Facts = Pick<ToolCall, 'kind' | 'title'> &
  Partial<Pick<ToolCall, 'details' | 'locations' | 'shell' | 'question'>>;
export function editFile(input: Fields, cwd: string): Facts {
  return edit('Edit', input.file_path, cwd, asText(input.old_string) || null, input.new_string);
}

export function writeFile(input: Fields, cwd: string): Facts {
  return edit('Write', input.file_path, cwd, null, input.content);
}

export function glob(input: Fields, cwd: string): Facts {
  return search('Find files', input, cwd);
}

export function grep(input: Fields, cwd: string): Facts {
  return search('Search for', input, cwd);
}

export function webFetch({ url, prompt }: Fields): Facts {
  return { kind: 'fetch', title: `Fetch ${asText(url)}`, details: [...code(asText(url)), ...markdown(asText(prompt))] };
}

export function webSearch(input: Fields): Facts {
  return { kind: 'fetch', title: `Search the web for ${asText(input.query)}`, details: json(input) };
}

export function skill({ skill, args }: Fields): Facts {
  return { kind: 'other', title: `Use skill ${asText(skill)}`, details: code(asText(args)) };
}

export function toolSearch({ query }: Fields): Facts {
  return { kind: 'search', title: `Load tools: ${asText(query).replace(/^select:/, '')}` };
}

export function plan({ plan }: Fields): Facts {
  return { kind: 'switch_mode', title: 'Review the plan', details: markdown(asText(plan)) };
}

/** The title is the command itself: the model's description of it is not what runs. */
export function shell(input: Fields): Facts {
  const command = asText(input.command);
  const remarks = [
    asText(input.description),
    input.run_in_background === true ? 'Runs in the background.' : '',
    input.dangerouslyDisableSandbox === true ? 'Runs outside the sandbox.' : '',
  ];
  const details = [...code(command, 'sh'), ...remarks.flatMap(markdown)];
  return { kind: 'execute', title: command, details, shell: { command } };
}

export function read(input: Fields, cwd: string): Facts {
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

export function notebookEdit(input: Fields, cwd: string): Facts {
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

export function subagent({ description, prompt }: Fields): Facts {
  return { kind: 'think', title: asText(description) || 'Subagent', details: markdown(asText(prompt)) };
}

/** The script is what runs, so it is shown whole, with whatever else the call gives. */
export function workflow({ script, ...rest }: Fields): Facts {
  const named = /\bname:\s*(['"`])(.*?)\1/.exec(asText(script))?.[2];
  const title = `Run workflow ${named ?? (asText(rest.name) || asText(rest.scriptPath))}`;
  return { kind: 'think', title, details: [...code(asText(script), 'js'), ...json(rest)] };
}

export function message(input: Fields): Facts {
  const summary = asText(input.summary);
  const details = typeof input.message === 'string' ? markdown(input.message) : json(input);
  return { kind: 'other', title: `Message to ${asText(input.to)}${summary && `: ${summary}`}`, details };
}

export function questions(input: Fields): Facts {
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
export function unfamiliar(name: string, input: Fields): Facts {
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
