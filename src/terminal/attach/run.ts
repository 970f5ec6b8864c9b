import { locateClaude } from '../../claude/install/locate.ts';
import { opensSession } from '../../claude/process/invocation.ts';
import { runPlainClaude } from '../../claude/process/run-unwrapped.ts';
import { openSession } from '../../host/client/open.ts';
import { assertNoOpenCard, openTarget, sayIgnored } from '../sessions/open-target.ts';
import { findTarget, type TargetOptions } from '../sessions/session-target.ts';
import { untilInterrupted } from '../tty/interruption.ts';
import { hasTerminal } from '../tty/raw-terminal.ts';
import { showInterface } from './attach.ts';

/** `tandem run`. Gives Claude's exit code. */
export async function run(options: TargetOptions): Promise<number> {
  // It stands in for `claude` also where there is no session to share, as with `-p` or `mcp list`.
  const isSession = opensSession(options.claudeArgs);
  if (!isSession || !hasTerminal()) {
    if (isSession)
      process.stderr.write('tandem: With no terminal, this runs as a plain claude that nobody can join.\n');
    sayIgnored(
      options.typed.filter((flag) => flag !== '--claude'),
      'a plain claude is no Tandem session',
    );
    return runPlainClaude(locateClaude(options.claudePath), options.claudeArgs);
  }
  const target = await findTarget(options);
  const { spec, isLive, prompt } = target;
  if (prompt && !isLive) spec.claudeArgs.push('--', prompt);
  return untilInterrupted(async (lifetime) => {
    const view = options.questions === 'text' ? 'chat' : 'terminal';
    const viewer = await openTarget(target, () => openSession(spec, { name: 'tandem run', view }));
    lifetime.onEnd(() => viewer.leave());
    if (prompt && isLive) {
      assertNoOpenCard(viewer);
      await viewer.steer([{ type: 'text', text: prompt }]);
    }
    return showInterface(viewer, options, lifetime);
  });
}
