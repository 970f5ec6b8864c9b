import { generalCatalog } from '../claude/catalog.ts';
import { prepareHost } from '../host/spawn.ts';
import type { SessionOptions } from '../model/session.ts';

/**
 * Starts what the first session will wait for, while this process is still `loading`: the list of models, unless that
 * is cached, and then a host. All three at once would hold up the reply to `initialize` on two cores.
 */
export async function takeHeadStart(options: SessionOptions, loading: Promise<unknown>): Promise<void> {
  // A session that opens asks again, and that time a failure is logged.
  await Promise.race([generalCatalog(options), loading]).catch(() => undefined);
  prepareHost();
}
