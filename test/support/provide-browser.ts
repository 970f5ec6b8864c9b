import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    /** The browser's executable, or '' where there is none. */
    browser: string;
  }
}

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

const SKIPPED = `
${'!'.repeat(100)}
!! NO BROWSER: the web page's tests in test/web are SKIPPED. To run them, install Chromium or Chrome:
!!   Debian: sudo apt-get install chromium        macOS: brew install --cask google-chrome
${'!'.repeat(100)}
`;

export function findBrowser() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return [...NAMES.flatMap((name) => folders.map((folder) => join(folder, name))), MAC_CHROME].find(existsSync);
}

export default function setup(project: TestProject) {
  const browser = findBrowser();
  project.provide('browser', browser ?? '');
  if (browser) return undefined;
  if (process.env.TANDEM_REQUIRE_BROWSER) throw new Error('TANDEM_REQUIRE_BROWSER is set, and no browser was found.');
  console.warn(SKIPPED);
  return () => console.warn(SKIPPED);
}
