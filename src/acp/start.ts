import type { SessionOptions } from '../model/session.ts';
import { greetEarly } from './early-greeting.ts';

/** Serves an editor. What it waits for first comes first, and what its first session needs loads side by side. */
export async function startAgent(options: SessionOptions): Promise<void> {
  // The failed write reports the error, and that closes the connection.
  process.stdout.on('error', () => undefined);
  const answered = await greetEarly();
  (await import('../host/spawn.ts')).prepareHost();
  // A session that opens asks again, and that time a failure is logged.
  (await import('../claude/catalog.ts')).generalCatalog(options).catch(() => undefined);
  await (await import('./serve.ts')).serveAcp(options, answered);
}
