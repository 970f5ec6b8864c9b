import { Lifetime } from '../../lib/lifetime.ts';
import { exitCodeFor } from '../../lib/processes.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/**
 * Runs a command and gives its exit code. A signal, or the loss of its terminal or pipe, ends the process instead.
 * Either way everything registered on the lifetime is released first, and a further signal cannot cut that short.
 */
export async function untilInterrupted(command: (lifetime: Lifetime) => Promise<number>): Promise<number> {
  const lifetime = new Lifetime();
  const interrupt = (signal: NodeJS.Signals): void => void lifetime.end().then(() => process.exit(exitCodeFor(signal)));
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);
  for (const stream of [process.stdin, process.stdout, process.stderr]) stream.on('error', () => interrupt('SIGPIPE'));
  try {
    return await command(lifetime);
  } finally {
    await lifetime.end();
  }
}
