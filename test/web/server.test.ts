import { once } from 'node:events';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { renderUnicodeCompact } from 'uqr';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { HistoryTail } from '../../src/web/server/sessions/relay.ts';
import { scene, until } from '../support/index.ts';
import { serveWeb, socket } from '../support/web.ts';

const TUNNEL = 'https://laptop.example.test';

async function get(url: URL, headers: Record<string, string> = {}, options = {}) {
  const [response] = (await once(request(url, { headers, ...options }).end(), 'response')) as [IncomingMessage];
  return response.resume();
}

test('the page and its sockets want the token, a known Host and no foreign Origin', async () => {
  const { url, printed } = await serveWeb(await scene(), ['--port', '0', '--public-url', TUNNEL]);
  expect(url.hostname).toBe('127.0.0.1');
  const tunnelled = { host: new URL(TUNNEL).host, origin: TUNNEL };
  const cases: [search: string, headers: Record<string, string>, admitted: boolean][] = [
    [url.search, { origin: url.origin }, true],
    [url.search, { host: `localhost:${url.port}` }, true],
    [url.search, tunnelled, true],
    ['', {}, false],
    ['?token=', {}, false],
    [url.search.slice(0, -1), {}, false],
    ['', tunnelled, false],
    [url.search, { host: `elsewhere.test:${url.port}` }, false],
    [url.search, { origin: 'https://elsewhere.test' }, false],
    [url.search, { origin: 'http://127.0.0.1' }, false],
    [url.search, { origin: 'null' }, false],
  ];
  for (const [search, headers, admitted] of cases) {
    const what = JSON.stringify([search, headers]);
    for (const path of ['/', '/manifest.webmanifest', '/worker.js', '/icon.png'])
      expect((await get(new URL(path + search, url), headers)).statusCode, path + what).toBe(admitted ? 200 : 403);
    for (const path of ['/list', '/session'])
      expect(await socket(url, path + search, { headers }).outcome, what).toMatch(admitted ? /^open$/ : /403/);
  }

  const { headers } = await get(url);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|https?:/);
  expect(headers['referrer-policy']).toBe('no-referrer');
  expect((await get(url, {}, { method: 'POST' })).statusCode).toBe(405);
  for (const path of ['/cli.js', '/../cli.js', '/index.html', '//'])
    expect((await get(url, {}, { path })).statusCode, path).toBe(404);

  const publicUrl = `${TUNNEL}/${url.search}`;
  await until(() => printed.stdout.endsWith(`\n${publicUrl}\n${renderUnicodeCompact(publicUrl, { border: 2 })}\n`));
});

test('the address lasts across restarts, until the user asks for another', async () => {
  const world = await scene();
  const file = join(world.home.home, '.tandem/web.json');
  const first = await serveWeb(world, []);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const second = await world.tandem(['web']);
  expect(second).toMatchObject({ code: 1, stdout: '' });
  expect(second.stderr).toContain(
    `Port ${first.url.port} is in use. If "tandem web" is running already, open ${first.url}`,
  );

  const borrowed = await serveWeb(world, ['--port', '0']);
  expect(borrowed.url.search).toBe(first.url.search);
  await Promise.all([first.stop(), borrowed.stop()]);
  const again = await serveWeb(world, []);
  expect(again.url.href).toBe(first.url.href);
  await again.stop();

  const renewed = await serveWeb(world, ['--new-token']);
  expect(renewed.url.port).toBe(first.url.port);
  expect((await get(first.url)).statusCode).toBe(403);
  expect((await get(renewed.url)).statusCode).toBe(200);
});

test('a damaged address file is replaced, and a newer one is left alone', async () => {
  const world = await scene();
  const file = join(world.home.home, '.tandem/web.json');
  mkdirSync(join(file, '..'));
  writeFileSync(file, '{"version":2}');
  expect(await world.tandem(['web'])).toMatchObject({ code: 1, stderr: expect.stringContaining('a newer Tandem') });
  expect(readFileSync(file, 'utf8')).toBe('{"version":2}');

  writeFileSync(file, '{"version":1,"port":1,"token":""}');
  expect((await serveWeb(world, [])).url.search).toMatch(/^\?token=[\w-]{32}$/);
});

test.each([
  [['--port', 'http'], /0 to 65535/],
  [['--port', '65536'], /0 to 65535/],
  [['--public-url', 'laptop.example.test'], /origin with no path/],
  [['--public-url', `${TUNNEL}/tandem`], /origin with no path/],
  [['8080'], /--port NUMBER/],
])('tandem web %j says what is wrong', async (args, message) => {
  const { code, stdout, stderr } = await (await scene()).tandem(['web', ...args]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(message);
});

test('an unknown session or a malformed message gets an error, and costs nothing else', async () => {
  const { url } = await serveWeb(await scene());
  const list = socket(url, `/list${url.search}`);
  for (const frame of [
    'not JSON',
    '{"jsonrpc":"2.0","id":1,"method":"perform","params":{"type":"choose","choices":{"mode":"reckless"}}}',
  ]) {
    const visit = socket(url, `/session${url.search}&id=../nothing`);
    await until(() => visit.messages.some(({ type }) => type === 'failed'));
    visit.ws.send(frame);
    expect(JSON.stringify(await until(() => visit.messages.find(({ error }) => error)))).toMatch(
      /Parse error|does not understand/,
    );
  }
  const { listing } = await until(() => list.messages.find(({ type }) => type === 'list'));
  expect(listing).toEqual({ sessions: [], problems: [] });
  expect(list.ws.readyState).toBe(WebSocket.OPEN);
});

test('of a conversation too large for a browser, the end and the task list are sent, with a notice', () => {
  const history = new HistoryTail();
  history.add({ type: 'tasks', tasks: [{ title: 'Ship', status: 'pending' }] });
  for (let n = 0; n < 400; n++) history.add({ type: 'text', messageId: `${n}`, text: 'x'.repeat(100_000) });
  const [notice, tasks, ...texts] = history.parts().flat();
  expect(notice).toMatchObject({ text: expect.stringContaining('beginning is left out') });
  expect(tasks).toMatchObject({ tasks: [{ title: 'Ship' }] });
  expect(texts.length).toBeLessThan(400);
  expect(texts).toMatchObject(texts.map((_, index) => ({ messageId: `${400 - texts.length + index}` })));
  expect(texts.length).toBeGreaterThan(200);
});
