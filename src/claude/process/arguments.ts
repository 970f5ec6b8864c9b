import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText } from '../../lib/decode.ts';
import { hasCode, invalidInput, messageOf } from '../../lib/errors.ts';
import { isRecord } from '../../lib/fields.ts';
import { oneLine, quoted } from '../../lib/text.ts';
import { type Choices, isMode, isSessionId, MODES, type Mode } from '../../model/session.ts';
import { cannotBeShared, type Flag, parseInvocation } from './invocation.ts';

/** The user's own arguments for Claude, with those that Tandem also uses taken out. */
export interface ClaudeArguments {
  /** For every start of Claude. */
  rest: string[];
  settings: Record<string, unknown>;
  /** The settings files that Claude reads, where a flag leaves some out. */
  settingSources?: string;
  /** Holds only the keys that were given. */
  choices: Choices;
  limits: { budgetUsd?: number; turns?: number };
  sessionId?: string;
  name?: string;
  /** `true` where no name was given for it. */
  worktree?: string | true;
  /** For Claude's first start only: they say which conversation it opens. */
  resumeArgs: string[];
  /** The arguments leave the choice of the conversation to a person. */
  showsPicker: boolean;
  /** For the first start only. It has to go last and after `--`, or a flag before it may take it for a value. */
  prompt?: string;
}

export const RESUME_FLAGS = ['--resume', '--continue', '--fork-session', '--from-pr', '--teleport'];
const QUOTE_LIMIT = 60;

/** Throws `invalid-input` for a value that Tandem needs and cannot read. The rest is for Claude to judge. */
export function splitClaudeArgs(args: string[], cwd: string): ClaudeArguments {
  const { flags, operands } = parseInvocation(args);
  const [prompt, excess] = operands;
  if (excess !== undefined) {
    throw invalidInput(
      `Unexpected ${quoted(oneLine(excess, QUOTE_LIMIT))}. Claude takes one prompt: put it in quotes.`,
    );
  }
  const has = (wanted: string): boolean => flags.some(({ name }) => name === wanted);
  const showsPicker =
    !has('--fork-session') &&
    flags.some(({ name, value = '' }) => ['--resume', '--from-pr'].includes(name) && !isSessionId(value));
  const split: ClaudeArguments = {
    rest: [],
    settings: {},
    choices: {},
    limits: {},
    resumeArgs: [],
    showsPicker,
    prompt,
  };
  let skipsPermissions = false;
  for (const flag of flags) {
    if (cannotBeShared(flag.name))
      throw invalidInput(
        `Claude's ${flag.name} does not work in a session that Tandem shares. Leave it out, or run "claude" itself.`,
      );
    if (flag.name === '--max-budget-usd') split.limits.budgetUsd = readLimit(flag, /^\$?(\d+\.?\d*|\.\d+)$/, '2.50');
    else if (flag.name === '--max-turns') split.limits.turns = readLimit(flag, /^(\d+)$/, '20');
    else if (flag.name === '--settings') split.settings = readSettingsArgument(valueIn(flag), cwd);
    else if (flag.name === '--permission-mode') split.choices.mode = readMode(valueIn(flag));
    else if (flag.name === '--dangerously-skip-permissions') skipsPermissions = true;
    else if (flag.name === '--model') split.choices.model = valueIn(flag);
    else if (flag.name === '--effort') split.choices.effort = valueIn(flag);
    else if (flag.name === '--session-id') split.sessionId = readSessionId(valueIn(flag));
    else if (flag.name === '--name') split.name = valueIn(flag);
    else if (flag.name === '--worktree') split.worktree = flag.value || true;
    else (RESUME_FLAGS.includes(flag.name) ? split.resumeArgs : split.rest).push(...flag.words);
  }
  split.settingSources = has('--restricted') ? '' : flags.findLast(({ name }) => name === '--setting-sources')?.value;
  // --dangerously-skip-permissions wins over --permission-mode, in either order.
  if (skipsPermissions) split.choices.mode = 'bypassPermissions';
  return split;
}

/** The arguments without those that say which conversation to open or what to ask first, for any further session. */
export function withoutConversation(args: string[]): string[] {
  const { flags } = parseInvocation(args);
  return flags.flatMap(({ name, words }) => (name === '--session-id' || RESUME_FLAGS.includes(name) ? [] : words));
}

function valueIn({ name, value }: Flag): string {
  if (!value) throw invalidInput(`Claude's ${name} needs a value.`);
  return value;
}

/** The flag calls `manual` what hooks and settings call `default`. */
function readMode(value: string): Mode {
  const mode = value === 'manual' ? 'default' : value;
  if (isMode(mode)) return mode;
  const names = MODES.map((name) => (name === 'default' ? 'manual' : name)).join(', ');
  throw invalidInput(`--permission-mode ${quoted(value)} is not a mode. Use one of: ${names}.`);
}

function readLimit(flag: Flag, form: RegExp, example: string): number {
  const limit = Number(form.exec(valueIn(flag).trim())?.[1]);
  if (limit > 0) return limit;
  throw invalidInput(`${flag.name} takes a number above 0, such as ${example}, not ${quoted(valueIn(flag))}.`);
}

function readSessionId(value: string): string {
  if (isSessionId(value)) return value;
  throw invalidInput(`--session-id ${quoted(value)} is not a UUID. "uuidgen" makes one.`);
}

function readSettingsArgument(value: string, cwd: string): Record<string, unknown> {
  const path = value.trimStart().startsWith('{') ? undefined : resolve(cwd, value);
  const source = path ? `The --settings file ${path}` : 'The text after --settings';
  let settings: unknown;
  try {
    settings = JSON.parse(path ? decodeText(readFileSync(path)).trim() || '{}' : value);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) throw invalidInput(`${source} does not exist. Give a file, or a JSON object.`);
    throw invalidInput(`${source} cannot be read as JSON: ${messageOf(error)}`);
  }
  if (isRecord(settings)) return settings;
  throw invalidInput(`${source} must hold a JSON object, such as {"model": "sonnet"}.`);
}
