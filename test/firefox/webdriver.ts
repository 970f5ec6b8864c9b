import { spawn } from 'node:child_process';
import type { Scene } from '../support/scene.ts';
import { until } from '../support/until.ts';

/** The key under which WebDriver gives an element's id. */
const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';

/** A headless Firefox in the scene's home, which ends with the scene. Elements are named by XPath. */
export async function openFirefox(world: Scene) {
  const env = { PATH: process.env.PATH, HOME: world.home.home, TMPDIR: world.home.env.TMPDIR };
  const driver = spawn('geckodriver', ['--port', '0', '--websocket-port', '0'], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let printed = '';
  driver.stdout.on('data', (data) => (printed += data));
  driver.on('error', () => {
    console.error('geckodriver and firefox have to be on PATH.');
    process.exitCode = 1;
  });
  let base = `http://${await until(() => /Listening on (\S+)/.exec(printed)?.[1], 'geckodriver')}/session`;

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
  const proxy = { proxyType: 'manual', httpProxy: refuser, sslProxy: refuser };
  const { sessionId, capabilities } = await call('', {
    capabilities: { alwaysMatch: { proxy, 'moz:firefoxOptions': { args: ['-headless'] } } },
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
