import { asFields, asText, isRecord } from '../../lib/fields.ts';
import { parseJsonIfAny } from '../../lib/files.ts';

// A hook that prints nothing leaves no record in the transcript, so these are read from Claude Code's debug log.

/** One run of a command hook. */
export interface HookRun {
  /** The hook's event, such as `PreToolUse`. */
  readonly event: string;
  readonly command: string;
  /** `failed` decides nothing: Claude goes on as if there were no hook. */
  readonly outcome: 'ran' | 'failed' | 'blocked' | 'added-context';
  /** Unset if it timed out. */
  readonly exitCode?: number;
  /** What it printed. */
  readonly output: string;
}

const FINISHED = /^Hooks: (\w+)\S* \[(.*)\](?: \(.*\))? (?:finished with status (\d+)|timed out)/s;
const PRINTED = /^Hook \S+ \(\w+\) (?:success|error):.*\n/;
const BLOCKING_EXIT_CODE = 2;
/** For these, plain output is context for the model. */
const TAKES_PLAIN_CONTEXT = ['SessionStart', 'UserPromptSubmit', 'UserPromptExpansion'];

/** The runs of the user's own hooks, in the order in which they ended. */
export function hookRunsIn(debugLog: string): HookRun[] {
  const messages = debugLog.split('\n').map((line) => {
    const message = line.replace(/^\S+ \[\w+\] /, '');
    return message.startsWith('"') ? asText(parseJsonIfAny(message)) : message;
  });
  return messages.flatMap((message, index): HookRun[] => {
    const [, event, command = '', status] = FINISHED.exec(message) ?? [];
    if (!event || command.includes('/drop-box/')) return [];
    // Its output follows a line on how that was parsed.
    const following = messages.slice(index + 1, index + 3);
    const printed = following.some((next) => FINISHED.test(next))
      ? undefined
      : following.find((next) => PRINTED.test(next));
    const output = printed?.replace(PRINTED, '').replace(/^std(out|err):\n/gm, '') ?? '';
    const exitCode = status === undefined ? undefined : Number(status);
    return [{ event, command, outcome: outcomeOf(event, exitCode, output), exitCode, output }];
  });
}

function outcomeOf(event: string, exitCode: number | undefined, output: string): HookRun['outcome'] {
  const json = parseJsonIfAny(output);
  const { decision, continue: goesOn, hookSpecificOutput } = asFields(json);
  const specific = asFields(hookSpecificOutput);
  const denies = [specific.permissionDecision, asFields(specific.decision).behavior].includes('deny');
  if (exitCode === BLOCKING_EXIT_CODE || denies || decision === 'block' || goesOn === false) return 'blocked';
  if (exitCode !== 0) return 'failed';
  const isPlainContext = output !== '' && !isRecord(json) && TAKES_PLAIN_CONTEXT.includes(event);
  return specific.additionalContext || isPlainContext ? 'added-context' : 'ran';
}
