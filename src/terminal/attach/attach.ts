import { locateClaude, runPlainClaude } from '../../claude/install/locate.ts';
import { withoutConversation } from '../../claude/process/arguments.ts';
import { opensSession } from '../../claude/process/invocation.ts';
import { openSession } from '../../host/client/open.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import type { TerminalEnd } from '../../host/protocol.ts';
import { invalidInput, TandemError } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { pending } from '../../lib/waiting.ts';
import { type SessionOptions, shortSessionId } from '../../model/session.ts';
import { findSession } from '../sessions/find-session.ts';
import { assertNoOpenCard, openTarget, sayIgnored } from '../sessions/open-target.ts';
import { findTarget, type TargetOptions } from '../sessions/session-target.ts';
import { untilInterrupted } from '../tty/exit.ts';
import { hasTerminal, RawTerminal, terminalSize } from '../tty/raw-terminal.ts';
import { KeyScanner } from './key-scanner.ts';

type Ending = TerminalEnd | 'detached' | 'host-lost';

/** `tandem attach`. Gives the exit code. */
export async function attach(operand: string | undefined, options: SessionOptions): Promise<number> {
  const id = await findSession(operand, operand === undefined ? 'live' : 'any');
  if (!hasTerminal()) throw invalidInput('Attaching needs a terminal. Over SSH, use "ssh -t".');
  const target = await findTarget({ ...options, session: id, typed: [] });
  return untilInterrupted(async (lifetime) => {
    const viewer = await openTarget(target, (spec) => openSession(spec, { name: 'tandem attach', view: 'terminal' }));
    lifetime.onEnd(() => viewer.leave());
    return showInterface(viewer, options, lifetime);
  });
}

/** Shows Claude's own interface in this terminal until Claude exits or the user detaches. Gives the exit code. */
async function showInterface(viewer: Viewer, options: SessionOptions, lifetime: Lifetime): Promise<number> {
  const { id } = viewer.status;
  // Its output would be its own input, for ever.
  if (id === process.env.TANDEM_SESSION) throw invalidInput('This terminal is inside that session. Use another one.');
  const ending = await relay(viewer, lifetime);
  if (typeof ending === 'object') {
    if (!ending.goesOnIn) return ending.exitCode;
    await viewer.leave();
    return attach(ending.goesOnIn, { ...options, claudeArgs: withoutConversation(options.claudeArgs) });
  }
  if (ending === 'host-lost')
    throw new TandemError('host-lost', `The session has ended. Go on with it: tandem attach ${shortSessionId(id)}`);
  viewer.keepAlive();
  process.stdout.write(`Detached, and the session goes on. Return to it: tandem attach ${shortSessionId(id)}\n`);
  return 0;
}

async function relay(viewer: Viewer, lifetime: Lifetime): Promise<Ending> {
  const ended = pending<Ending>();
  const terminal = new RawTerminal();
  const keys = new KeyScanner();

  const show = (): void => {
    terminal.lend();
    viewer
      .openTerminal(terminalSize(), {
        output: (data) => terminal.write(data),
        exit: ended.resolve,
      })
      .catch(ended.reject);
  };
  // Claude has no shell to bring it back from Ctrl+Z, so this process stops in its place.
  const suspend = async (): Promise<void> => {
    viewer.closeTerminal();
    terminal.restore({ midScreen: true });
    // Output that is still on its way would be drawn over the shell's screen after `fg`.
    await viewer.roundTrip();
    if (lifetime.ended) return;
    process.kill(0, 'SIGTSTP');
    show();
  };
  const onInput = (data: string): void => {
    const { input, key } = keys.scan(data);
    if (input) viewer.type(input);
    if (key === 'suspend') suspend().catch(() => ended.resolve('host-lost'));
    if (key === 'detach') ended.resolve('detached');
  };
  const onResize = (): void => viewer.resize(terminalSize());
  const release = (midScreen: boolean): void => {
    process.stdin.off('data', onInput).pause();
    process.stdout.off('resize', onResize);
    terminal.restore({ midScreen });
  };

  lifetime.onEnd(() => release(true));
  show();
  // The stream's decoder keeps a character whole that two reads have split.
  process.stdin.setEncoding('utf8').on('data', onInput);
  process.stdout.on('resize', onResize);
  const ending = await Promise.race([ended.promise, viewer.closed.then((): Ending => 'host-lost')]);
  release(typeof ending !== 'object' || ending.goesOnIn !== undefined);
  return ending;
}

/** `tandem run`. Gives Claude's exit code. */
export async function run(options: TargetOptions): Promise<number> {
  // `tandem run` stands in for `claude` also where there is no session to share, as with `-p` or `mcp list`.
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
