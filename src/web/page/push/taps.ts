// An iPhone opens a closed app at its start address, whatever the worker asks for, and may drop a message to one that
// sleeps. So the worker leaves a tapped notification's route in the one storage that it shares with the page.

const CACHE = 'taps';
const KEY = '/tap';
/** A tap that is older than this has not opened the page. */
const FRESH_MS = 60_000;

export async function leaveTap(route: string): Promise<void> {
  await (await caches.open(CACHE)).put(KEY, Response.json({ route, at: Date.now() }));
}

export async function takeTap(): Promise<string | undefined> {
  const cache = await caches.open(CACHE);
  const tap: { route: string; at: number } | undefined = await (await cache.match(KEY))?.json();
  return tap && (await cache.delete(KEY)) && Date.now() - tap.at < FRESH_MS ? tap.route : undefined;
}
