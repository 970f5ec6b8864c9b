/**
 * Begins the reason of a denial that only redirects a call, such as a question answered from stored preferences.
 * Claude Code records every denial as an error, and this is how a transcript tells the two apart.
 */
export const NOT_A_FAILURE_MARK = '[Tandem]';

/** The line for a person in a redirected call's result, or `undefined` if the call was not redirected. */
export function redirectSummary(result: string): string | undefined {
  // Claude Code may put the hook's name first. Further in, the mark is some command's own output.
  const reason = result.replace(/^(Error: )?(PreToolUse:\S+ hook [\w ]+: )?/, '');
  if (!reason.startsWith(NOT_A_FAILURE_MARK)) return undefined;
  const [summary = '', ...rest] = reason.slice(NOT_A_FAILURE_MARK.length).trim().split('\n');
  return [summary, ...rest.filter((line) => /^- ".*" = "/.test(line))].join('\n');
}
