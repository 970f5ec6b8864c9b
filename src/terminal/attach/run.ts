import { locateClaude } from '../../claude/install/locate.ts';
import { opensSession } from '../../claude/process/invocation.ts';
import { runPlainClaude } from '../../claude/process/run-unwrapped.ts';
import { openSession } from '../../host/client/open.ts';
import type { SessionOptions } from '../../model/session.ts';
import { applyChoices, findTarget } from '../sessions/session-target.ts';
import { untilInterrupted } from '../tty/interruption.ts';
import { hasTerminal } from '../tty/raw-terminal.ts';
import { showInterface } from './attach.ts';

/** `tandem run`. Gives Claude's exit code. */
export async function run(options: SessionOptions): Promise<number> {
  // It stands in for `claude` also where there is no session to share, as with `-p` or `mcp list`.
  const isSession = opensSession(options.claudeArgs);
  if (!isSession || !hasTerminal()) {
    if (isSession)
      process.stderr.write('tandem: With no terminal, this runs as a plain claude that nobody can join.\n');
    return runPlainClaude(locateClaude(options.claudePath), options.claudeArgs);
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
