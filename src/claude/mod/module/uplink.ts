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
  batches: number;
  underWay: number;
}

let link: Link | undefined;

/** Links up, and again after a request has failed, as one does that outlasts a suspend. Gives up if the host is gone. */
export async function connect($: Engine): Promise<void> {
  const own: Link = { id: crypto.randomUUID(), unsent: '', batches: 0, underWay: 1 };
  link = own;
  try {
    own.socketPath = await $.env.get('TANDEM_MOD_SOCKET');
    await post($, own, ROUTES.hello, '');
  } catch {
    if (link === own) link = undefined;
    return;
  }
  own.underWay--;
  flush($, own);
  // With two, one is always open, and its closing tells the host that this module has gone.
  for (let count = 0; count < 2; count++) takeOrders($, own).catch(() => reconnect($, own));
}

/** Reports wait while a request is under way, and so go in batches. An urgent one does not. */
export function report($: Engine, news: Report, urgency?: 'urgent'): void {
  if (!link) return;
  link.unsent += `${JSON.stringify(news)}\n`;
  if (link.underWay === 0 || (urgency && link.batches > 0)) flush($, link);
}

function flush($: Engine, own: Link): void {
  while (own.unsent !== '') {
    const body = own.unsent.slice(0, MAX_BATCH_CHARACTERS).replace(/[\uD800-\uDBFF]$/, '');
    own.unsent = own.unsent.slice(body.length);
    own.underWay++;
    post($, own, `${ROUTES.reports}/${own.batches++}`, body).then(
      () => --own.underWay === 0 && flush($, own),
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
        (value) => report($, { type: 'done', orderId, value }, 'urgent'),
        (error: unknown) => report($, { type: 'done', orderId, error: String(error) }, 'urgent'),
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
