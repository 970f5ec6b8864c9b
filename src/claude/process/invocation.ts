/** One flag of a `claude` command line. */
export interface Flag {
  /** Its long form. */
  name: string;
  /** Its first value, if it has one. */
  value?: string;
  values: string[];
  /** As it was written, with all of its values. */
  words: string[];
}

export interface Invocation {
  flags: Flag[];
  operands: string[];
}

const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

const LONG_FORMS: Partial<Record<string, string>> = {
  '-c': '--continue',
  '-d': '--debug',
  '-h': '--help',
  '-n': '--name',
  '-p': '--print',
  '-r': '--resume',
  '-v': '--version',
  '-w': '--worktree',
  '--allowed-tools': '--allowedTools',
  '--disallowed-tools': '--disallowedTools',
};

// What each flag takes, from `claude --help` and, for the hidden ones, from its documentation.
const TAKES_NOTHING = words(`
  --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --background --bare --bg --brief
  --chrome --continue --dangerously-skip-permissions --desktop --disable-slash-commands
  --exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --help --ide --include-hook-events
  --include-partial-messages --no-chrome --no-session-persistence --print --replay-user-messages --restricted
  --safe-mode --strict-mcp-config --tmux --verbose --version`);
const TAKES_ONE = words(`
  --agent --agents --append-system-prompt --autocompact --debug-file --effort --environment --fallback-model
  --input-format --json-schema --max-budget-usd --model --name --output-format --permission-mode --permission-prompts
  --plugin-dir --plugin-url --remote-control-session-name-prefix --session-id --setting-sources --settings
  --system-prompt --system-prompt-snapshot --append-system-prompt-file --system-prompt-file --max-turns --teammate-mode
  --permission-prompt-tool`);
const MAY_TAKE_ONE = words(`
  --cloud --debug --from-pr --prompt-suggestions --remote-control --resume --teleport --worktree`);
const TAKES_MANY = words(`
  --add-dir --allowedTools --betas --disallowedTools --file --mcp-config --tools
  --channels --dangerously-load-development-channels`);

const SUBCOMMANDS = words(`
  accept-program agents attach auth auto-mode daemon doctor gateway import install kill logs mcp plugin plugins purge
  remote-control respawn rm setup-token stop ultrareview update upgrade`);
export const HOOKLESS_FLAGS = ['--bare', '--safe-mode'];

/** Each prints something and exits, opens its session somewhere else than in this terminal, or turns hooks off. */
const NO_SESSION_FLAGS = words(`
  --background --bare --bg --cloud --desktop --environment --help --print --safe-mode --tmux --version`);

/** An interactive Claude Code ignores these in silence. */
const PRINT_ONLY_FLAGS = words(`
  --append-subagent-system-prompt --append-subagent-system-prompt-file --forward-subagent-text --include-hook-events
  --include-partial-messages --input-format --json-schema --max-thinking-tokens --no-session-persistence --output-format
  --permission-prompt-tool --permission-prompts --plan-mode-instructions --replay-user-messages --resume-session-at`);

export function cannotBeShared(flagName: string): boolean {
  return PRINT_ONLY_FLAGS.has(flagName) || (NO_SESSION_FLAGS.has(flagName) && !HOOKLESS_FLAGS.includes(flagName));
}

/** Tells flags, their values and operands apart as Claude Code does. */
export function parseInvocation(args: string[]): Invocation {
  const invocation: Invocation = { flags: [], operands: [] };
  const unread = [...args];
  for (let word = unread.shift(); word !== undefined; word = unread.shift()) {
    if (word === '--') invocation.operands.push(...unread.splice(0));
    else if (isFlag(word)) invocation.flags.push(readFlag(word, unread));
    else invocation.operands.push(word);
  }
  return invocation;
}

/** Whether `claude` with these arguments opens an interactive session in its terminal, the only kind to share. */
export function opensSession(args: string[]): boolean {
  const { flags, operands } = parseInvocation(args);
  // A prompt is one word, so more may be a command that is newer than this list.
  const isCommand = SUBCOMMANDS.has(operands[0] ?? '') || operands.length > 1;
  return !isCommand && !flags.some(({ name }) => NO_SESSION_FLAGS.has(name));
}

/** The arguments for any start but the first, which has sent whatever sentence followed an unknown flag as a prompt. */
export function withoutStrayPrompts(args: string[]): string[] {
  const isKnown = (name: string): boolean => [TAKES_ONE, TAKES_MANY, MAY_TAKE_ONE].some((list) => list.has(name));
  return parseInvocation(args).flags.flatMap(({ name, words }) =>
    isKnown(name) ? words : words.filter((word, index) => index === 0 || !/\s/.test(word)),
  );
}

/** Takes the flag's values from the front of `unread`. */
function readFlag(word: string, unread: string[]): Flag {
  const [, written = word, joined] = (word.startsWith('--') ? /^([^=]+)=(.*)$/s : /^(-.)(.+)$/s).exec(word) ?? [];
  const name = LONG_FORMS[written] ?? written;
  if (joined === undefined) {
    const values = unread.splice(0, countValues(name, unread));
    return { name, value: values[0], values, words: [word, ...values] };
  }
  if (written.startsWith('--') || !TAKES_NOTHING.has(name))
    return { name, value: joined, values: [joined], words: [word] };
  // Short flags can be joined, as in `-cp`.
  unread.unshift(`-${joined}`);
  return { name, values: [], words: [written] };
}

function countValues(name: string, unread: string[]): number {
  if (TAKES_NOTHING.has(name)) return 0;
  if (TAKES_ONE.has(name)) return 1;
  const nextFlag = unread.findIndex(isFlag);
  const available = nextFlag === -1 ? unread.length : nextFlag;
  if (TAKES_MANY.has(name)) return Math.max(1, available);
  // The words after an unknown flag stay with it, and it is for Claude to say whether one is a prompt.
  return MAY_TAKE_ONE.has(name) ? Math.min(1, available) : available;
}

function isFlag(word: string): boolean {
  return word.length > 1 && word.startsWith('-');
}
