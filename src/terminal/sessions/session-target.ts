import { randomUUID } from 'node:crypto';
import { splitClaudeArgs } from '../../claude/process/arguments.ts';
import { parseInvocation } from '../../claude/process/invocation.ts';
import { claudeIdOf, listTranscripts } from '../../claude/transcript/file/locations.ts';
import { sessionHolding } from '../../host/client/holder.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import { hostPid, liveSessionIds } from '../../host/registry.ts';
import { invalidInput, TandemError } from '../../lib/errors.ts';
import type { Choices, SessionOptions, SessionSpec } from '../../model/session.ts';
import { resolveSessionId } from '../../model/session-id.ts';
import { findConversation } from '../../store/history.ts';
import { listConversations } from '../../store/history-list.ts';
import { storedSessionIds } from '../../store/session-records.ts';

/** The session that a command line means. */
export interface Target {
  /** Its arguments hold no prompt, nor a flag that only served to find the session. */
  spec: SessionSpec;
  isLive: boolean;
  choices: Choices;
  prompt?: string;
}

/** Anything shorter after `--resume` is more likely a word to search for. */
const ID_PREFIX = /^[\da-f]{8}[\da-f-]*$/i;

/**
 * Settles `--session`, `--resume` and `--continue` here, by the session's id. Left to Claude, each would open a live
 * conversation a second time.
 */
export async function findTarget(options: SessionOptions, operand?: string): Promise<Target> {
  const here = process.cwd();
  const { sessionId, resumeArgs, choices, prompt } = splitClaudeArgs(options.claudeArgs, here);
  if (operand !== undefined && (sessionId || resumeArgs.length > 0))
    throw invalidInput(`--session and ${resumeArgs[0] ?? '--session-id'} both name a session. Leave one out.`);

  const known = operand === undefined ? await resumedBy(resumeArgs, here) : await namedBy(operand);
  const id = known ?? sessionId ?? randomUUID();
  const cwd = (known && (await findConversation(known))?.cwd) || here;
  const claudeArgs = parseInvocation(options.claudeArgs)
    .flags.filter(({ name }) => !(known && ['--resume', '--continue'].includes(name)))
    .flatMap(({ words }) => words);
  const isLive = hostPid(id) !== undefined;
  return { spec: { ...options, claudeArgs, id, cwd, start: 'soon' }, isLive, choices, prompt };
}

/** A session that was live already has not seen this command's arguments, so it is told of those it can still take. */
export async function applyChoices(viewer: Viewer, { isLive, choices }: Target): Promise<void> {
  if (isLive && Object.keys(choices).length > 0) await viewer.choose(choices);
}

async function namedBy(operand: string): Promise<string> {
  const id = await sessionHolding(resolveSessionId(operand, allIds(), 'session'));
  if (id) return id;
  throw new TandemError('not-found', `Session ${operand} has no conversation to go on with. Start a new one.`);
}

/** `undefined` leaves it to Claude: a fork, its picker, or its own words for a conversation that is not there. */
async function resumedBy(resumeArgs: string[], cwd: string): Promise<string | undefined> {
  const [flag, another] = parseInvocation(resumeArgs).flags;
  if (!flag || another) return undefined;
  if (flag.name === '--continue')
    return sessionHolding((await listConversations({ cwd, withoutWorktrees: true, limit: 1 })).conversations[0]?.id);
  if (flag.name !== '--resume' || !flag.value) return undefined;

  const wanted = flag.value.toLowerCase();
  const [id, rival] = ID_PREFIX.test(wanted)
    ? allIds().filter((candidate) => candidate.toLowerCase().startsWith(wanted))
    : await idsTitled(wanted, cwd);
  return rival ? undefined : sessionHolding(id);
}

async function idsTitled(wanted: string, cwd: string): Promise<string[]> {
  const { conversations } = await listConversations({ cwd });
  return conversations.filter(({ title }) => title.toLowerCase() === wanted).map(({ id }) => id);
}

function allIds(): string[] {
  return [...new Set([...liveSessionIds(), ...storedSessionIds(), ...listTranscripts().map(claudeIdOf)])];
}
