import { stripVTControlCharacters } from 'node:util';
import { asFields, asFieldsList, asText, asTexts, type Fields } from '../../lib/fields.ts';
import { oneLine } from '../../lib/text.ts';
import { describeCardOutcome } from '../../model/outcomes.ts';
import type { ToolCall } from '../../model/tools.ts';
import { blocksOf, bounded, code, MAX_RESULT_CHARACTERS, markdown, textsOf, withoutReminders } from './content.ts';
import { type Change, changeInPatch, changeTo } from './diffs.ts';
import { launchIn } from './launches.ts';
import { redirectSummary, timeoutIn } from './questions.ts';

// What each kind of call's result adds to it. `text` is what the model is told, and `data` the tool's own account.

/** A file that is written whole can be of any size, and what has been done needs no diff past this. */
const MAX_DIFF_CHARACTERS = 10 * MAX_RESULT_CHARACTERS;

export function read(_: ToolCall, text: string, { file }: Fields): Partial<ToolCall> {
  // Claude Code puts reminders into this result alone. In any other, such text is what the tool printed.
  return { result: code(bounded(asText(asFields(file).content) || withoutReminders(text))) };
}

export function workflow(call: ToolCall, text: string, data: Fields): Partial<ToolCall> {
  return launchIn(data) && !data.error ? { status: 'running' } : verbatim(call, text);
}

export function skill(call: ToolCall, text: string, { result }: Fields): Partial<ToolCall> {
  return prose(call, asText(result) || text);
}

export function toolSearch(_: ToolCall, text: string, { matches }: Fields): Partial<ToolCall> {
  return { result: code(asTexts(matches).join('\n') || text) };
}

export function plan({ details }: ToolCall, _: string, { plan }: Fields): Partial<ToolCall> {
  return { details: asText(plan) ? markdown(asText(plan)) : details, result: markdown('The plan was approved.') };
}

export function failure(call: ToolCall, text: string): Partial<ToolCall> {
  const redirected = redirectSummary(text);
  if (redirected !== undefined) return { status: 'completed', result: markdown(redirected) };
  const [exitLine, exitCode] = /^Exit code (\d+)\n?/.exec(text) ?? [];
  if (call.shell && exitLine) return { status: 'failed', ...ran(call, text.slice(exitLine.length), Number(exitCode)) };
  if (text.startsWith("The user doesn't want to")) {
    const said = /the user said:\n(.*?)(\n\nNote: .*)?$/s.exec(text)?.[1];
    const result = markdown(bounded(said ? `Refused: ${said}` : 'Stopped by the user.'));
    return { status: 'failed', result, rejection: { message: said } };
  }
  return { status: 'failed', result: code(bounded(text.replace(/^<tool_use_error>|<\/tool_use_error>$/g, ''))) };
}

export function shell(call: ToolCall, text: string, data: Fields): Partial<ToolCall> {
  const printed = typeof data.stdout === 'string' ? [data.stdout, asText(data.stderr)] : [text];
  const remarks = [
    data.backgroundTaskId ? 'Running in the background.' : '',
    asText(data.persistedOutputPath) && `… The whole output is in ${data.persistedOutputPath}`,
  ];
  const output = [...(data.isImage ? [] : printed), ...remarks].filter(Boolean).join('\n');
  // A code that Claude Code excuses, such as grep's 1, is not recorded.
  const exitedWithZero = !data.backgroundTaskId && !data.interrupted && !data.returnCodeInterpretation;
  return {
    ...ran(call, output, exitedWithZero ? 0 : undefined),
    ...(asText(data.backgroundTaskId) && { status: 'running', isBackground: true }),
    ...(data.interrupted === true && { status: 'failed' }),
  };
}

function ran({ shell }: ToolCall, printed: string, exitCode: number | undefined): Partial<ToolCall> {
  const output = bounded(printed);
  return {
    shell: { command: shell?.command ?? '', output, ...(exitCode !== undefined && { exitCode }) },
    result: [...code(stripVTControlCharacters(output)), ...markdown(exitCode ? `Exit code ${exitCode}` : '')],
  };
}

export function edit(call: ToolCall, _: string, data: Fields): Partial<Change> {
  // The user or a hook may have changed the input, and the result has what was really done.
  const input = {
    content: data.content ?? call.input.content,
    old_string: data.oldString ?? call.input.old_string,
    new_string: data.newString ?? call.input.new_string,
    replace_all: data.replaceAll ?? call.input.replace_all,
  };
  const original = asText(data.originalFile);
  const exact = original && original.length <= MAX_DIFF_CHARACTERS && changeTo(original, { ...call, input });
  const path = call.locations[0]?.path;
  if (data.type === 'create' && path)
    return { details: [{ type: 'diff', path, oldText: null, newText: asText(input.content) }] };
  return exact || (changeInPatch(data.structuredPatch, call) ?? {});
}

export function notebookEdit({ locations: [location] }: ToolCall, text: string, data: Fields): Partial<ToolCall> {
  if (asText(data.error)) return { status: 'failed', result: code(bounded(text)) };
  if (!location || typeof data.old_source !== 'string') return {};
  const newText = data.edit_mode === 'delete' ? '' : asText(data.new_source);
  return { details: [{ type: 'diff', path: location.path, oldText: data.old_source, newText }] };
}

export function webSearch(call: ToolCall, text: string, { results }: Fields): Partial<ToolCall> {
  const hits = asFieldsList(results).flatMap(({ content }) => asFieldsList(content));
  const links = hits.map(({ title, url }) => `- ${asText(title)}: ${asText(url)}`).join('\n');
  return prose(call, [links, ...asTexts(results)].filter(Boolean).join('\n\n') || text);
}

export function subagent(call: ToolCall, text: string, data: Fields): Partial<ToolCall> {
  const { status, content } = data;
  const launch = launchIn(data);
  if (launch?.kind === 'teammate') return prose(call, `Teammate ${launch.name} has started.`);
  if (status === 'async_launched' || text.startsWith('Async agent launched')) return { status: 'running' };
  return prose(call, textsOf(blocksOf(content)).join('\n\n') || text.replace(/\nagentId: \w+ .*$/s, ''));
}

/** A message to a subagent that has finished resumes it, and its next report is then this call's result. */
export function message(call: ToolCall, text: string, data: Fields): Partial<ToolCall> {
  if (launchIn(data)) return { status: 'running' };
  const said = prose(call, asText(data.display) || asText(data.message) || text);
  return data.success === false ? { ...said, status: 'failed' } : said;
}

export function answers(call: ToolCall, text: string, data: Fields): Partial<ToolCall> {
  if (!data.answers) return prose(call, text);
  const asked = asFieldsList(call.input.questions).map(({ question }) => asText(question));
  const given = asked.map((question) => {
    const note = asText(asFields(asFields(data.annotations)[question]).notes);
    return `${asText(asFields(data.answers)[question]) || 'not answered'}${note && ` (note: ${note})`}`;
  });
  const lines = asked.map((question, index) => `- ${question} → ${given[index]}`);
  const timedOut = timeoutIn(data);
  const timeout = timedOut && describeCardOutcome(timedOut);
  return {
    ...prose(call, [timeout, lines.join('\n')].filter(Boolean).join('\n\n')),
    question: { answer: oneLine([timeout, given.join('; ')].filter(Boolean).join(' '), MAX_RESULT_CHARACTERS) },
  };
}

export function prose(_: ToolCall, text: string): Partial<ToolCall> {
  return { result: markdown(bounded(text)) };
}

export function verbatim(_: ToolCall, text: string): Partial<ToolCall> {
  return { result: code(bounded(text)) };
}
