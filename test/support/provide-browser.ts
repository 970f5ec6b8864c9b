import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    /** The browser's executable, or '' where none can be had. */
    browser: string;
  }
}

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
const INSTALL =
  'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium';

const SKIPPED = `
${'!'.repeat(100)}
!! NO BROWSER: the web page's tests (test/web/page-*.test.ts) are SKIPPED. Install Chromium or Google Chrome.
${'!'.repeat(100)}
`;

export function findBrowser() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return [...NAMES.flatMap((name) => folders.map((folder) => join(folder, name))), MAC_CHROME].find(existsSync);
}

/** Only as root, as in a container: a test run never asks for a password. */
function installBrowser() {
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) return undefined;
  console.warn("No browser was found. Installing Debian's chromium.");
  spawnSync('/bin/sh', ['-c', INSTALL], { stdio: ['ignore', 'ignore', 'inherit'] });
  return findBrowser();
}

export default function setup(project: TestProject) {
  const browser = findBrowser() ?? installBrowser();
  project.provide('browser', browser ?? '');
  if (browser) return undefined;
  if (process.env.TANDEM_REQUIRE_BROWSER) throw new Error('TANDEM_REQUIRE_BROWSER is set, and no browser can be had.');
  console.warn(SKIPPED);
  return () => console.warn(SKIPPED);
}
