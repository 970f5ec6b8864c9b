import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ModLink } from '../../src/claude/mod/link.ts';
import { HELD_REQUESTS, type Report } from '../../src/claude/mod/protocol.ts';
import { Lifetime } from '../../src/lib/lifetime.ts';
import { until } from '../support/index.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

async function linked() {
  const [link, lifetime, socketPath] = [new ModLink(), new Lifetime(), join(temporaryFolder(), 'mod')];
  const reports: Report[] = [];
  link.reported.on((report) => reports.push(report));
  await link.listen(socketPath, lifetime);
  onTestFinished(() => lifetime.end());
  /** Resolves with the host's answer, which may be long in coming. */
  const post = (batch: number, body = '', id = 'a') =>
    new Promise<IncomingMessage | undefined>((resolve) =>
      request({ socketPath, method: 'POST', path: `/${id}/${batch}` }, resolve)
        .on('error', () => resolve(undefined))
        .end(body),
    );
  const ordersIn = async (response: Promise<IncomingMessage | undefined>) => JSON.parse(await text(await response));
  const [{ orderId }] = await ordersIn(post(0));
  return { link, reports, post, ordersIn, synced: done(orderId, null) };
}

const done = (orderId: number, value: unknown) => `${JSON.stringify({ type: 'done', orderId, value })}\n`;

test('reports keep their order when one batch overtakes another, also in the middle of a line', async () => {
  const { link, reports, post, ordersIn } = await linked();
  link.order('measure', null).catch(() => undefined);
  await ordersIn(post(2, 'ry"}\n{"type":"rewound"}\n'));
  expect(reports).toEqual([]);
  void post(1, '{"type":"ret');
  await until(() => reports.length > 0);
  expect(reports).toEqual([{ type: 'retry' }, { type: 'rewound' }]);
});

test('an order goes out as the answer to a batch, and its result comes in another', async () => {
  const { link, post, ordersIn, synced } = await linked();
  const filled = link.order('fill', 'Hello');
  const [{ orderId, ...order }] = await ordersIn(post(1, synced));
  expect(order).toEqual({ verb: 'fill', argument: 'Hello' });
  void post(2, done(orderId, true));
  expect(await filled).toBe(true);
});

test('a request beyond those that are held lets one go', async () => {
  const { post, ordersIn } = await linked();
  const requests = Array.from({ length: HELD_REQUESTS + 1 }, (_, index) => post(index + 1));
  expect(await ordersIn(Promise.race(requests))).toEqual([]);
});

test('a new link fails the orders of the one before, and turns its reports away', async () => {
  const { link, reports, post } = await linked();
  const failing = expect(link.order('sync', null)).rejects.toThrow('has stopped');
  await post(0, '', 'b');
  await failing;
  expect([(await post(1, '{"type":"retry"}\n')).statusCode, reports, link.isUp]).toEqual([410, [], true]);
});
