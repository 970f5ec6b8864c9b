import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ModLink } from '../../src/claude/mod/link.ts';
import type { Report } from '../../src/claude/mod/protocol.ts';
import { Lifetime } from '../../src/lib/lifetime.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

async function linked() {
  const [link, lifetime, socketPath] = [new ModLink(), new Lifetime(), join(temporaryFolder(), 'mod')];
  const reports: Report[] = [];
  link.reported.on((report) => reports.push(report));
  await link.listen(socketPath, lifetime);
  onTestFinished(() => lifetime.end());
  const post = (route: string, body = '', id = 'a') =>
    new Promise<IncomingMessage>((resolve, reject) =>
      request({ socketPath, method: 'POST', path: `${route}?link=${id}` }, resolve)
        .on('error', reject)
        .end(body),
    );
  await post('/hello');
  return { link, reports, post };
}

test('reports keep their order when one batch overtakes another, also in the middle of a line', async () => {
  const { reports, post } = await linked();
  await post('/reports/1', 'ry"}\n{"type":"rewound"}\n');
  expect(reports).toEqual([]);
  await post('/reports/0', '{"type":"ret');
  expect(reports).toEqual([{ type: 'retry' }, { type: 'rewound' }]);
});

test('an order is answered through the reports', async () => {
  const { link, post } = await linked();
  const filled = link.order('fill', 'Hello');
  const [{ orderId, ...order }] = JSON.parse(await text(await post('/orders')));
  expect(order).toEqual({ verb: 'fill', argument: 'Hello' });
  await post('/reports/0', `${JSON.stringify({ type: 'done', orderId, value: true })}\n`);
  expect(await filled).toBe(true);
});

test('a new link fails the orders of the one before, and turns its reports away', async () => {
  const { link, reports, post } = await linked();
  const failing = expect(link.order('sync', null)).rejects.toThrow('has stopped');
  await post('/hello', '', 'b');
  await failing;
  expect([(await post('/reports/0', '{"type":"retry"}\n')).statusCode, reports, link.isUp]).toEqual([410, [], true]);
});
