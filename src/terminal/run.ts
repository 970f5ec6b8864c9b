import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { opensSession } from '../claude/invocation.ts';
import { locateClaude } from '../claude/locate.ts';
import { openSession } from '../host/open.ts';
import type { SessionOptions } from '../model/session.ts';
import { showInterface } from './attach.ts';
import { exitCodeFor, untilInterrupted } from './interruption.ts';
import { hasTerminal } from './raw-terminal.ts';
import { applyChoices, findTarget } from './session-target.ts';

/** `tandem run`. Gives Claude's exit code. */
export async function run(options: SessionOptions): Promise<number> {
  if (!opensSession(options.claudeArgs)) return runUnshared(options);
  if (!hasTerminal()) {
    process.stderr.write('tandem: There is no terminal, so this runs as a plain claude that nobody can join.\n');
    return runUnshared(options);
  }
  const target = await findTarget(options);
  const { spec, isLive, prompt } = target;
  if (prompt && !isLive) spec.claudeArgs.push('--', prompt);
  return untilInterrupted(async (lifetime) => {
    const view = options.questions === 'text' ? 'chat' : 'terminal';
    const viewer = await openSession(spec, { name: 'tandem run', view });
    lifetime.onEnd(() => viewer.leave());
    await applyChoices(viewer, target);
    if (prompt && isLive) await viewer.steer([{ type: 'text', text: prompt }]);
    return showInterface(viewer, lifetime);
  });
}

/** Lets `tandem run` stand in for `claude` also where there is no session to share, as with `-p` or `mcp list`. */
async function runUnshared({ claudePath, claudeArgs }: SessionOptions): Promise<number> {
  const claude = spawn(locateClaude(claudePath), claudeArgs, { stdio: 'inherit' });
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => claude.kill(signal));
  // A terminal sends these to Claude as well, which decides what they mean.
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => hasTerminal() || claude.kill(signal));
  await once(claude, 'exit');
  return claude.signalCode ? exitCodeFor(claude.signalCode) : (claude.exitCode ?? 1);
}
