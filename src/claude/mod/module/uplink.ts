// The module's end of the link. Nothing here is awaited by a hook, so a slow or dead host never holds Claude up.

import { LONGEST_REQUEST_MS, type Order, type Report, ROUTES } from '../protocol.ts';
import type { Engine } from './engine.ts';
import { carryOut } from './orders.ts';

/** A request takes 4 MiB, and a character up to three bytes. */
const MAX_BATCH_CHARACTERS = 1_000_000;

interface Link {
  /** Tells the host this link's requests from those of one before it. */
  id: string;
  socketPath?: string;
  unsent: string;
  isDue: boolean;
  isUrgent: boolean;
  underWay: number;
  wake(): void;
}

let link: Link | undefined;

/** Links up, and again after a request has failed, as one does that outlasts a suspend. Gives up if the host is gone. */
export async function connect($: Engine): Promise<void> {
  const own: Link = { id: crypto.randomUUID(), unsent: '', isDue: false, isUrgent: false, underWay: 0, wake: () => {} };
  link = own;
  try {
    own.socketPath = await $.env.get('TANDEM_MOD_SOCKET');
    await post($, own, ROUTES.hello, '');
  } catch {
    if (link === own) link = undefined;
    return;
  }
  // With two, one is always open, and its closing tells the host that this module has gone.
  for (let count = 0; count < 2; count++) takeOrders($, own).catch(() => reconnect($, own));
  await sendReports($, own);
}

/**
 * Each request costs Claude some milliseconds. So reports wait while one is under way, and go in batches.
 * An `urgent` one does not wait, and one that is `quiet` goes only along with the next.
 */
export function report(news: Report, urgency?: 'urgent' | 'quiet'): void {
  if (!link) return;
  link.unsent += `${JSON.stringify(news)}\n`;
  link.isUrgent ||= urgency === 'urgent';
  link.isDue ||= urgency !== 'quiet';
  link.wake();
}

/** One loop sends them all, as a request that a turn's hook made would be cut off with that turn. */
async function sendReports($: Engine, own: Link): Promise<void> {
  for (let batch = 0; link === own; batch++) {
    while (!own.isDue || (own.underWay > 0 && !own.isUrgent)) {
      await new Promise<void>((resolve) => {
        own.wake = resolve;
      });
    }
    const body = own.unsent.slice(0, MAX_BATCH_CHARACTERS).replace(/[\uD800-\uDBFF]$/, '');
    own.unsent = own.unsent.slice(body.length);
    own.isDue = own.isUrgent = own.unsent !== '';
    own.underWay++;
    post($, own, `${ROUTES.reports}/${batch}`, body).then(
      () => {
        own.underWay--;
        own.wake();
      },
      () => reconnect($, own),
    );
  }
}

async function takeOrders($: Engine, own: Link): Promise<void> {
  while (link === own) {
    const orders: Order[] = JSON.parse(await post($, own, ROUTES.orders, ''));
    for (const order of orders) {
      const { orderId } = order;
      carryOut($, order).then(
        (value) => report({ type: 'done', orderId, value }, 'urgent'),
        (error: unknown) => report({ type: 'done', orderId, error: String(error) }, 'urgent'),
      );
    }
  }
}

function reconnect($: Engine, failed: Link): void {
  if (link === failed) void connect($);
}

async function post($: Engine, { id, socketPath }: Link, route: string, body: string): Promise<string> {
  if (!socketPath) throw new Error('Tandem did not start this Claude Code.');
  const init = { method: 'POST', socketPath, body, timeoutMs: LONGEST_REQUEST_MS } as const;
  const { ok, text } = await $.http.fetch(`http://tandem${route}?link=${id}`, init);
  if (!ok) throw new Error('The host has turned the request away.');
  return text;
}
