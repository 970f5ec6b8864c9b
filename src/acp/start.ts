import { prepareHost } from '../host/client/spawn.ts';
import type { SessionOptions } from '../model/session.ts';

/** Serves an editor. The two processes that its first session needs start first, and load side by side with this one. */
export async function startAgent(options: SessionOptions): Promise<void> {
  prepareHost();
  // A session that opens asks again, and that time a failure is logged.
  (await import('../claude/install/catalog.ts')).generalCatalog(options).catch(() => undefined);
  await (await import('./serve.ts')).serveAcp(options);
}
