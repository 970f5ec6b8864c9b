import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { exitCodeFor, loginEnvironment } from '../../lib/processes.ts';

/** Runs Claude Code on this process's own streams, with no session around it. Gives its exit code. */
export async function runPlainClaude(path: string, args: string[], cwd?: string): Promise<number> {
  const claude = spawn(path, args, { cwd, env: loginEnvironment(), stdio: 'inherit' });
  // Whoever started us, such as an editor that gives up on a sign-in, signals only us.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => claude.kill(signal));
  await once(claude, 'exit');
  return claude.signalCode ? exitCodeFor(claude.signalCode) : (claude.exitCode ?? 1);
}
