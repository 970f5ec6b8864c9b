import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { IS_THOROUGH } from './paths.ts';
import { PATIENCE_MS, until } from './until.ts';

// A story on the page has dozens of steps, each with its own limit. On a busy machine their sum outlasts the usual one.
vi.setConfig({ testTimeout: 300_000 });

export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
/** A phone with its browser's bars showing, a small one, and one with its keyboard up. */
export const SMALL_PHONES = [
  [390, 720],
  [375, 560],
  [390, 400],
].map(([width = 0, height = 0]) => ({ size: `${width}×${height}`, device: { ...PHONE, viewport: { width, height } } }));
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** For `browserTest.each`. Every story runs at both sizes in the thorough run, and otherwise at this one. */
export function sizes(usual: 'phone' | 'desk' = 'phone') {
  const both = [
    { size: 'phone', device: PHONE },
    { size: 'desk', device: DESKTOP },
  ];
  return both.filter(({ size }) => IS_THOROUGH || size === usual);
}

/** A test that needs the browser. `provide-browser.ts` has said so loudly if there is none. */
export const browserTest = test.skipIf(!inject('browser'));

let launched: { home: string; browser: Promise<Browser> } | undefined;

function launch() {
  const home = mkdtempSync(join(tmpdir(), 'tandem-browser-'));
  const browser = chromium.launch({
    executablePath: inject('browser'),
    env: { HOME: home, PATH: '/usr/bin:/bin' },
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  return { home, browser };
}

afterAll(async () => {
  if (!launched) return;
  await (await launched.browser).close();
  rmSync(launched.home, { recursive: true, force: true });
});

/** Opens the page. The test fails if it throws, breaks its content security policy or asks another origin for anything. */
export async function openPage(url: URL | string, options: BrowserContextOptions = PHONE) {
  launched ??= launch();
  const context = await (await launched.browser).newContext(options);
  const page = await context.newPage();
  const problems: string[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => problems.push(`${error.stack}`));
  page.on('console', (message) => /Content Security Policy/i.test(message.text()) && problems.push(message.text()));
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) problems.push(`fetched ${request.url()}`);
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail' && !page.isClosed())
      console.error(`── the page ──\n${(await page.locator('body').ariaSnapshot()).slice(-6000)}`);
    await context.close();
    expect(problems).toEqual([]);
  });
  await page.goto(String(url));
  return page;
}

/** `expect` for what the page draws in its own time. */
export function eventually<T>(read: () => Promise<T>) {
  return expect.poll(read, { timeout: PATIENCE_MS });
}

export function button(scope: Page | Locator, name: string | RegExp) {
  return scope.getByRole('button', { name, exact: true });
}

export function conversation(page: Page) {
  return page.getByRole('log');
}

export function card(page: Page, kind: string) {
  return conversation(page).getByRole('region', { name: kind, exact: true });
}

/** A tap on a phone, and a click at a desk. */
export async function press(locator: Locator) {
  await (locator.page().viewportSize()?.width === DESKTOP.viewport.width ? locator.click() : locator.tap());
}

export function messageBox(page: Page) {
  return page.getByRole('textbox', { name: 'Message' });
}

/** Resolves once the message has left the box. */
export async function say(page: Page, message: string) {
  const box = messageBox(page);
  await box.fill(message);
  await button(page, 'Send').click();
  await until(async () => (await box.inputValue()) === '', 'the message box to empty');
}

export function shows(page: Page, text: string | RegExp) {
  return conversation(page).getByText(text).first().waitFor();
}

export function reachesState(page: Page, state: 'Idle' | 'Working' | 'Waiting' | 'Ended') {
  return page.getByRole('main').getByRole('status').getByText(state, { exact: true }).waitFor();
}

/** Whether all of it can be seen in the conversation without scrolling. */
export async function inSight(page: Page, locator: Locator) {
  const [box, frame] = await Promise.all([locator.boundingBox(), conversation(page).boundingBox()]);
  return !!box && !!frame && box.y >= frame.y && box.y + box.height <= frame.y + frame.height;
}

/** Whether all of it is within the window. */
export async function onScreen(locator: Locator) {
  const box = await locator.boundingBox();
  return !!box && box.y >= 0 && box.y + box.height <= (locator.page().viewportSize()?.height ?? 0);
}

/** Presses a button that asks for confirmation, and gives what it asked. */
export async function confirming(locator: Locator, answer: 'accept' | 'dismiss' = 'accept') {
  const asked = locator
    .page()
    .waitForEvent('dialog')
    .then(async (dialog) => {
      await dialog[answer]();
      return dialog.message();
    });
  await press(locator);
  return asked;
}

export function overflowsSideways(page: Page) {
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll('.viewport, .sheet, .session-groups')].some(
      (e) => e.scrollWidth > e.clientWidth,
    ),
  );
}

/**
 * Holds what is on screen to axe's rules in both themes, and to the screen's width. With `TANDEM_SCREENSHOTS` set to a
 * folder, it leaves pictures there.
 */
export async function review(page: Page, name: string) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  await until(async () => (await page.locator('.moving').count()) === 0, 'the cards to come to rest');
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const folder = process.env.TANDEM_SCREENSHOTS;
    const file = `${name}-${page.viewportSize()?.width}x${page.viewportSize()?.height}-${colorScheme}.png`;
    if (folder) await page.screenshot({ path: join(folder, file), animations: 'disabled' });
    const { violations } = await page.evaluate<axe.AxeResults>(`
      for (const fade of document.getAnimations()) if (fade instanceof CSSTransition) fade.finish();
      axe.run({ preload: false, resultTypes: ['violations'] })`);
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const findings = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect(findings, file).toEqual([]);
  }
  expect(await overflowsSideways(page), `${name} overflows sideways`).toBe(false);
}
