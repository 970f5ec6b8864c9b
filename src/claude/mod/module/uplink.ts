// The module's end of the link. Nothing here is awaited by a hook, so a slow or dead host never holds Claude up.

import { HELD_REQUESTS, LONGEST_REQUEST_MS, type Order, type Report } from '../protocol.ts';
import type { Engine } from './engine.ts';
import { carryOut } from './orders.ts';

/** A request takes 4 MiB, and a character up to three bytes. */
const MAX_BATCH_CHARACTERS = 1_000_000;

interface Link {
  /** Tells the host this link's requests from those of one before it. */
  id: string;
  unsent: string;
  isDue: boolean;
  isUrgent: boolean;
  openRequests: number;
  wasAnswered: boolean;
  wake(): void;
}

let link: Link | undefined;

/** One loop sends all reports, as a request that a turn's hook made would be cut off with that turn. */
export async function connect($: Engine): Promise<void> {
  const own: Link = {
    id: crypto.randomUUID(),
    unsent: '',
    isDue: false,
    isUrgent: false,
    openRequests: 0,
    wasAnswered: false,
    wake: () => {},
  };
  link = own;
  const socketPath = await $.env.get('TANDEM_MOD_SOCKET').catch(() => undefined);
  if (!socketPath) link = undefined;
  for (let batch = 0; socketPath && link === own; ) {
    if (maySend(own)) send($, own, socketPath, batch++).catch(() => reconnect($, own));
    else
      await new Promise<void>((resolve) => {
        own.wake = resolve;
      });
  }
}

/**
 * Each request costs Claude some milliseconds. So reports wait until the host has let one go, and go in batches.
 * An `urgent` one does not wait, and one that is `quiet` goes only along with the next.
 */
export function report(news: Report, urgency?: 'urgent' | 'quiet'): void {
  if (!link) return;
  link.unsent += `${JSON.stringify(news)}\n`;
  link.isUrgent ||= urgency === 'urgent';
  link.isDue ||= urgency !== 'quiet';
  link.wake();
}

/** An order's answer soon replaces the request that brought it, so only a second that is missing needs an empty one. */
function maySend({ openRequests, isDue, isUrgent }: Link): boolean {
  return openRequests < HELD_REQUESTS - 1 || isUrgent || (isDue && openRequests <= HELD_REQUESTS);
}

async function send($: Engine, own: Link, socketPath: string, batch: number): Promise<void> {
  const body = own.unsent.slice(0, MAX_BATCH_CHARACTERS).replace(/[\uD800-\uDBFF]$/, '');
  own.unsent = own.unsent.slice(body.length);
  own.isDue = own.isUrgent = own.unsent !== '';
  own.openRequests++;
  const init = { method: 'POST', socketPath, body, timeoutMs: LONGEST_REQUEST_MS } as const;
  const { ok, text } = await $.http.fetch(`http://tandem/${own.id}/${batch}`, init);
  if (!ok) throw new Error('The host has turned the request away.');
  own.openRequests--;
  own.wasAnswered = true;
  own.wake();
  for (const order of JSON.parse(text) as Order[]) {
    const { orderId } = order;
    carryOut($, order).then(
      (value) => report({ type: 'done', orderId, value }, 'urgent'),
      (error: unknown) => report({ type: 'done', orderId, error: String(error) }, 'urgent'),
    );
  }
}

/** A request that outlasts a suspend fails although the host is there. A link that never worked is the last. */
function reconnect($: Engine, failed: Link): void {
  if (link !== failed) return;
  link = undefined;
  failed.wake();
  if (failed.wasAnswered) void connect($);
}
