import { randomUUID } from 'node:crypto';
import { newWorktreeName } from '../../claude/install/worktree.ts';
import { splitClaudeArgs } from '../../claude/process/arguments.ts';
import { parseInvocation } from '../../claude/process/invocation.ts';
import { withAbsolutePaths } from '../../claude/process/setup.ts';
import { locate } from '../../host/client/locate.ts';
import { hasCode, invalidInput, TandemError } from '../../lib/errors.ts';
import type { Choices, SessionOptions, SessionSpec } from '../../model/session.ts';
import { readName } from '../../model/session-name.ts';
import { listConversations } from '../../store/history-list.ts';
import { findSession, knownIds } from './find-session.ts';

/** A command line's flags for a session. */
export interface TargetOptions extends SessionOptions {
  session?: string;
  name?: string;
  worktree?: boolean;
  /** Tandem's flags that were typed, as against taken from the environment. */
  typed: string[];
}

/** The session that a command line means. */
export interface Target {
  /** Its arguments hold no prompt, nor a flag that only served to find the session. */
  spec: SessionSpec;
  isLive: boolean;
  /** Whether it is neither live nor has a conversation. */
  isNew: boolean;
  choices: Choices;
  /** The flags that were given and that only a start can apply. */
  startFlags: string[];
  prompt?: string;
}

/** Anything shorter after `--resume` is more likely a word to search for. */
const ID_PREFIX = /^[\da-f]{8}[\da-f-]*$/i;
const OWN_START_FLAGS = ['--trust', '--claude', '--worktree'];
const LIVE_CLAUDE_FLAGS = ['--permission-mode', '--dangerously-skip-permissions', '--model', '--effort', '--name'];

/**
 * Settles `--session`, `--resume` and `--continue` here, by the session's id. Left to Claude, each would open a live
 * conversation a second time.
 */
export async function findTarget({ session: operand, typed, ...options }: TargetOptions): Promise<Target> {
  const here = currentFolder();
  const given = splitClaudeArgs(options.claudeArgs, here);
  const { sessionId, resumeArgs, choices, prompt } = given;
  if (operand !== undefined && (sessionId || resumeArgs.length > 0))
    throw invalidInput(`--session and ${resumeArgs[0] ?? '--session-id'} both name a session. Leave one out.`);

  const known = operand === undefined ? await resumedBy(resumeArgs, here) : await namedBy(operand);
  const id = known ?? sessionId ?? randomUUID();
  const location = await locate(id);
  const cwd = 'conversation' in location ? location.conversation.cwd : here;
  const isLive = location.state === 'live';
  const flags = parseInvocation(withAbsolutePaths(options.claudeArgs, here)).flags.filter(
    ({ name }) => !(known && ['--resume', '--continue'].includes(name)),
  );
  const startFlags = [
    ...typed.filter((flag) => OWN_START_FLAGS.includes(flag)),
    ...flags.map(({ name }) => name).filter((name) => name !== '--session-id' && !LIVE_CLAUDE_FLAGS.includes(name)),
  ];

  const typedName = options.name ?? given.name;
  const name = typedName === undefined ? undefined : readName(typedName);
  const wanted = isLive ? undefined : (given.worktree ?? options.worktree);
  const worktree = wanted === true ? newWorktreeName({ id, cwd, name }) : wanted || undefined;
  const claudeArgs = flags.flatMap((flag) => (['--name', '--worktree'].includes(flag.name) ? [] : flag.words));
  const spec: SessionSpec = { ...options, claudeArgs, id, cwd, name, worktree, start: 'soon' };
  return { spec, isLive, isNew: location.state === 'none', choices, startFlags, prompt };
}

function currentFolder(): string {
  try {
    return process.cwd();
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    throw invalidInput('The folder that this shell is in no longer exists. Go to one that does.');
  }
}

async function namedBy(operand: string): Promise<string> {
  const id = await openable(await findSession(operand, 'any'));
  if (id) return id;
  throw new TandemError('not-found', `Session ${operand} has no conversation to go on with. Start a new one.`);
}

/** `undefined` leaves it to Claude: a fork, its picker, or its own words for a conversation that is not there. */
async function resumedBy(resumeArgs: string[], cwd: string): Promise<string | undefined> {
  const [flag, another] = parseInvocation(resumeArgs).flags;
  if (!flag || another) return undefined;
  if (flag.name === '--continue')
    return openable((await listConversations({ cwd, withoutWorktrees: true, limit: 1 })).conversations[0]?.id);
  if (flag.name !== '--resume' || !flag.value) return undefined;

  const wanted = flag.value.toLowerCase();
  const [id, rival] = ID_PREFIX.test(wanted)
    ? knownIds().filter((candidate) => candidate.toLowerCase().startsWith(wanted))
    : await idsTitled(wanted, cwd);
  return rival ? undefined : openable(id);
}

async function openable(id = ''): Promise<string | undefined> {
  const location = await locate(id);
  return location.state === 'none' ? undefined : location.id;
}

async function idsTitled(wanted: string, cwd: string): Promise<string[]> {
  const { conversations } = await listConversations({ cwd });
  const titled = conversations.filter(({ title }) => title.toLowerCase() === wanted);
  // A name is given again on purpose, and means the newest.
  return (titled[0]?.name ? titled.slice(0, 1) : titled).map(({ id }) => id);
}
