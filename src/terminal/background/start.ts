import { setTimeout as sleep } from 'node:timers/promises';
import { isTrusted } from '../../claude/install/trust.ts';
import { describeSession, HOST_POLL_MS } from '../../host/client/connect.ts';
import { startSession } from '../../host/client/start.ts';
import type { Delivery } from '../../host/protocol.ts';
import { hostedName } from '../../host/registry.ts';
import { Git } from '../../lib/git/git.ts';
import { printable, printableJson } from '../../lib/text.ts';
import type { SessionSpec } from '../../model/session.ts';
import { worktreeStart } from '../../store/worktrees.ts';
import { readOptionalPrompt, sayStdinAttached } from '../chat/piped-prompt.ts';
import { fromHome } from '../sessions/session-rows.ts';
import { findTarget, type TargetOptions } from '../sessions/session-target.ts';
import { openWithoutViewer, queuedNote, sayTextIgnored, sendOrStop } from './unattended.ts';

/** Claude Code makes a worktree in about a second, or later under a slow fetch or hook. */
const WORKTREE_MS = 10_000;

/** `tandem start` */
export async function start(options: TargetOptions, flags: { prompt?: string; json?: boolean }): Promise<void> {
  const target = await findTarget({ ...options, keepAlive: true });
  const { id } = target.spec;
  const prompt = await readOptionalPrompt(flags.prompt ?? target.prompt);
  sayStdinAttached(prompt);
  sayTextIgnored(options);
  let delivery: Delivery | undefined;
  if (target.isNew) ({ delivery } = await startSession({ ...target.spec, prompt }));
  else {
    const viewer = await openWithoutViewer(target);
    delivery = await Promise.resolve(prompt && sendOrStop(viewer, target, prompt)).finally(() => viewer.leave());
  }
  console.log(flags.json ? printableJson({ id, name: hostedName(id) ?? null, prompt: delivery ?? null }, 2) : id);
  if (delivery === 'queued') console.error(await queuedNote(id));
  if (target.spec.worktree) console.error(printable(await worktreeNote(target.spec)));
}

/** Claude Code picks the commit, which by default is not the one that is checked out, so it is read back. */
async function worktreeNote({ id, cwd }: SessionSpec): Promise<string> {
  let session = await describeSession(id);
  const isComing = (): boolean => session.cwd === cwd && session.cards.length === 0;
  for (const until = Date.now() + WORKTREE_MS; isComing() && isTrusted(cwd) && Date.now() < until; ) {
    await sleep(HOST_POLL_MS);
    session = await describeSession(id);
  }
  if (session.cwd === cwd)
    return "Claude Code has yet to make the worktree. By default it begins at origin's default branch.";
  const git = new Git(session.cwd);
  const start = await git
    .run(['log', '-1', '--no-show-signature', '--format=%h (%s)', (await worktreeStart(git)) ?? 'HEAD'])
    .catch(() => '');
  return `The worktree ${fromHome(session.cwd)}${start && ` begins at ${start.trim()}`}`;
}
