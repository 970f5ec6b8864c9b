import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Scene } from '../support/scene.ts';
import { until } from '../support/until.ts';

/** The key under which WebDriver gives an element's id. */
const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';

const DRIVERS = {
  firefox: {
    command: 'geckodriver',
    args: ['--websocket-port=0'],
    options: { 'moz:firefoxOptions': { args: ['-headless'] } },
  },
  webkit: { command: 'WebKitWebDriver', args: [], options: {} },
};

/** A browser in the scene's home, which ends with the scene. Elements are named by XPath. */
export async function openBrowser(world: Scene, engine: keyof typeof DRIVERS) {
  const { command, args, options } = DRIVERS[engine];
  const { PATH, DISPLAY, XAUTHORITY } = process.env;
  const env = { PATH, DISPLAY, XAUTHORITY, HOME: world.home.home, TMPDIR: world.home.env.TMPDIR };
  const port = await freePort();
  spawn(command, [`--port=${port}`, ...args], { env, stdio: 'ignore' }).on('error', () => {
    console.error(`${command} and its browser have to be on PATH.`);
    process.exitCode = 1;
  });
  await until(() => fetch(`http://127.0.0.1:${port}/status`).catch(() => undefined), command);
  let base = `http://127.0.0.1:${port}/session`;

  const call = async (path: string, body?: object) => {
    const response = await fetch(
      base + path,
      body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) },
    );
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.message}`);
    return value;
  };
  // All but loopback goes to the scripted model, which refuses it.
  const refuser = new URL(world.model.url).host;
  const proxy = { proxyType: 'manual', httpProxy: refuser, sslProxy: refuser, noProxy: ['127.0.0.1'] };
  const { sessionId, capabilities } = await call('', {
    capabilities: { alwaysMatch: { proxy, ...options } },
  });
  base += `/${sessionId}`;
  await call('/window/rect', { width: 390, height: 880 });

  const find = (xpath: string) =>
    until(async () => (await call('/elements', { using: 'xpath', value: xpath }))[0]?.[ELEMENT], xpath);
  return {
    version: String(capabilities.browserVersion),
    find,
    open: (url: URL) => call('/url', { url }),
    reload: () => call('/refresh', {}),
    click: async (xpath: string) => call(`/element/${await find(xpath)}/click`, {}),
    type: async (xpath: string, text: string) => call(`/element/${await find(xpath)}/value`, { text }),
    run: (script: string) => call('/execute/sync', { script, args: [] }),
    screenshot: async () => Buffer.from(await call('/screenshot'), 'base64'),
  };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
