import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { type ClientOptions, WebSocket } from 'ws';
import { TANDEM } from './paths.ts';
import type { Scene } from './scene.ts';
import { ok } from './shell.ts';
import { until } from './until.ts';

/** Runs `tandem web` until it is stopped or the scene ends. */
export async function serveWeb(world: Scene, args = ['--port', '0']) {
  const child = spawn(process.execPath, [TANDEM, 'web', ...args], { cwd: world.home.root, env: world.home.env });
  const exited = once(child, 'exit');
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk) => {
      printed[stream] += chunk;
    });
  }
  const address = await until(
    () => printed.stdout.match(/^(\S+)\n/)?.[1],
    () => `the address from tandem web, which said: ${printed.stderr}`,
  );
  const stop = () => {
    child.kill('SIGINT');
    return exited;
  };
  return { url: new URL(address), printed, stop };
}

/** A page's WebSocket with no page, until the test ends. */
export function socket(url: URL, path: string, options?: ClientOptions) {
  const ws = new WebSocket(`ws://${url.host}${path}`, options);
  onTestFinished(() => ws.terminate());
  const messages: Record<string, unknown>[] = [];
  ws.on('message', (data) => messages.push(JSON.parse(String(data))));
  const outcome = new Promise((resolve) => ws.on('open', () => resolve('open')).on('error', (e) => resolve(e.message)));
  return { ws, messages, outcome };
}

/** `tandem web` behind a TCP tunnel on loopback, which can fail as a phone's network does. */
export async function serveWebThroughTunnel(world: Scene) {
  const links = new Set<{ page: Socket; server: Socket }>();
  let isOpen = true;
  const tunnel = createServer((page) => {
    if (!isOpen) return void page.destroy();
    const link = { page, server: connect(Number(web.url.port), '127.0.0.1') };
    links.add(link);
    page.pipe(link.server).pipe(page);
    for (const socket of [page, link.server]) socket.on('error', () => page.destroy() && link.server.destroy());
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(tunnel.address() as AddressInfo).port}`;
  const web = await serveWeb(world, ['--port', '0', '--public-url', origin]);

  const cut = () => {
    isOpen = false;
    for (const { page, server } of links) page.destroy() && server.destroy();
    links.clear();
  };
  world.onEnd(() => tunnel.close() && cut());
  return {
    url: new URL(`/${web.url.search}`, origin),
    cut,
    restore() {
      isOpen = true;
    },
    /** On the present connections nothing that the page says arrives. */
    mute() {
      for (const { page, server } of links) page.unpipe(server).resume();
    },
    /** On the present connections the page is still heard, but hears nothing. */
    deafen() {
      for (const { page, server } of links) server.unpipe(page);
    },
    /** What was held back arrives after all. */
    hear() {
      for (const { page, server } of links) server.pipe(page);
    },
  };
}

/** Starts a session in the background, and gives its address on a page. */
export async function startOnPage(world: Scene, ...args: string[]) {
  const id = await ok(world, 'start', ...args);
  return `${(await serveWeb(world)).url}#${id}`;
}
