import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { browserTest, card, openPage, press, review, sizes } from '../support/browser.ts';
import { ask, hold, pause, scene, text, until, WHICH_DATABASE } from '../support/index.ts';
import { pushService } from '../support/push-service.ts';
import { serveWeb, socket } from '../support/web.ts';

/** Chromium would subscribe with Google's service, so this one step is replaced. It keeps the key that it was given. */
async function subscribeAt(page: Page, target: { endpoint: string }) {
  await page.context().grantPermissions(['notifications']);
  await page.addInitScript((json) => {
    const subscription = {
      endpoint: json.endpoint,
      toJSON: () => json,
      unsubscribe: async () => localStorage.removeItem('key'),
    };
    Object.assign(PushManager.prototype, {
      getSubscription: async () => (localStorage.getItem('key') ? subscription : null),
      subscribe: async ({ applicationServerKey }: { applicationServerKey: string }) => {
        localStorage.setItem('key', applicationServerKey);
        return subscription;
      },
    });
  }, target);
  await page.reload();
  await flipSwitch(page, true);
}

async function flipSwitch(page: Page, checked: boolean) {
  await press(page.getByRole('switch', { name: /Notify this device/ }));
  await page.getByRole('switch', { name: /Notify this device/, checked, disabled: false }).waitFor();
}

/** A phone that was put away while it showed this session: its socket stays open, and answers nothing. */
async function fallAsleepOn(url: URL, sessionId: string) {
  const { ws, messages, outcome } = socket(url, `/session${url.search}&id=${sessionId}`, { autoPong: false });
  expect(await outcome).toBe('open');
  ws.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'perform', params: { type: 'looking', isLooking: true } }));
  expect(await until(() => messages.find(({ id }) => id === 1))).toEqual({ jsonrpc: '2.0', id: 1, result: null });
}

browserTest.each(sizes())(
  'with the page closed, a waiting card and a long turn are pushed, and a tap opens the card ($size)',
  async ({ device }) => {
    const finish = hold();
    const world = await scene(({ prompt }) =>
      prompt === 'Toil' ? [pause(31_000), finish, text('All built.')] : [ask(WHICH_DATABASE)],
    );
    const service = await pushService(world);
    const file = join(world.home.home, '.tandem/push.json');
    const endpoints = () =>
      JSON.parse(readFileSync(file, 'utf8')).targets.map(({ endpoint }: { endpoint: string }) => endpoint);
    const web = await serveWeb(world, []);
    const page = await openPage(`${web.url}#settings`, device);
    await page.getByRole('switch', { checked: false, disabled: false }).waitFor();
    expect(existsSync(file)).toBe(false);
    await subscribeAt(page, service.target('/phone'));
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const key = await page.evaluate(() => localStorage.getItem('key'));
    await page.goto('about:blank');

    const toiling = await world.session();
    void toiling.prompt('Toil');
    await until(() => world.model.requests[0]);
    const other = await openPage(`${web.url}#settings`, device);
    await subscribeAt(other, service.target('/gone'));
    const [watched, unwatched] = [await world.session({ profile: 'zed' }), await world.session({ profile: 'zed' })];
    await other.goto(`${web.url}#${watched.id}`);
    for (const session of [watched, unwatched]) {
      void session.prompt('Choose').catch(() => undefined);
      await session.nextCard();
    }

    // The watched card is the older one, so it would have come first.
    const push = await until(() => service.received[0]);
    const [{ cardId }] = service.received.map((each) => JSON.parse(each.text));
    expect(JSON.parse(push.text)).toEqual({
      title: 'Choose',
      body: 'Which database?',
      sessionId: unwatched.id,
      cardId,
    });
    expect(push.signedBy).toBe(key);
    await until(() => endpoints().length === 1);
    await other.goto('about:blank');
    await fallAsleepOn(web.url, toiling.id);
    finish.release();

    const devtools = await page.context().newCDPSession(page);
    const registered = new Promise<string>((resolve) =>
      devtools.on(
        'ServiceWorker.workerRegistrationUpdated',
        ({ registrations: [first] }) => first && resolve(first.registrationId),
      ),
    );
    await devtools.send('ServiceWorker.enable');
    const worker = await until(() => page.context().serviceWorkers().at(-1));
    // Chromium loses a notification if the list of them is read while it is being shown.
    await worker.evaluate(`{
      const show = registration.showNotification.bind(registration);
      registration.showNotification = (...args) => show(...args).then(() => { self.hasShown = true; });
    }`);
    await devtools.send('ServiceWorker.deliverPushMessage', {
      origin: web.url.origin,
      registrationId: await registered,
      data: push.text,
    });
    await until(() => worker.evaluate('self.hasShown'), 'the notification');
    const shown =
      'registration.getNotifications().then((all) => all.map(({ title, body }) => title + ": " + body).join())';
    expect(await until(() => worker.evaluate<string>(shown))).toBe('Choose: Which database?');

    await page.goto(`${web.url}#sessions`);
    await page.getByRole('navigation').getByRole('link', { name: /Toil/ }).waitFor();
    await worker.evaluate(`registration.getNotifications().then(([notification]) =>
    dispatchEvent(new NotificationEvent('notificationclick', { notification })))`);
    expect(await card(page, 'Question').getAttribute('data-card')).toBe(cardId);
    // An iPhone opens a closed app at its start address.
    await page.goto('about:blank');
    await worker.evaluate(`registration.showNotification('Choose', { tag: '${unwatched.id}/${cardId}' }).then(() => registration.getNotifications()).then(([notification]) =>
    dispatchEvent(new NotificationEvent('notificationclick', { notification })))`);
    await until(() => worker.evaluate(`caches.match('/tap').then(Boolean)`), 'the tap to be left for the page');
    await page.goto(String(web.url));
    expect(await card(page, 'Question').getAttribute('data-card')).toBe(cardId);
    const manifest = await devtools.send('Page.getAppManifest');
    expect(manifest.errors).toEqual([]);
    expect(JSON.parse(manifest.data ?? '')).toMatchObject({ start_url: `/${web.url.search}`, display: 'standalone' });

    await until(() => service.received.length === 3);
    expect(service.received.slice(1).map((each) => JSON.parse(each.text))).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ sessionId: watched.id, body: 'Which database?' }),
        { title: 'Toil', body: 'Done: All built.', sessionId: toiling.id },
      ]),
    );

    expect(new Set(service.received.map(({ topic }) => topic)).size).toBe(3);
    await other.goto(`${web.url}#settings`);
    await other.getByText(/The push service has refused/).waitFor();
    await other.goto('about:blank');

    await web.stop();
    const restarted = await serveWeb(world, []);
    await page.goto(`${web.url}#settings`);
    await page.getByRole('switch', { checked: true }).waitFor();
    await flipSwitch(page, false);
    expect(endpoints()).toEqual([]);
    await flipSwitch(page, true);
    expect(await page.evaluate(() => localStorage.getItem('key'))).toBe(key);
    await page.addInitScript((json) => {
      PushManager.prototype.getSubscription = async () => ({ endpoint: json.endpoint, toJSON: () => json }) as never;
    }, service.target('/changed'));
    await page.reload();
    await until(
      () => String(endpoints()) === service.target('/changed').endpoint,
      'the changed subscription to be renewed',
    );
    await worker.evaluate(`dispatchEvent(Object.assign(new ExtendableEvent('pushsubscriptionchange'), {
      newSubscription: { toJSON: () => (${JSON.stringify(service.target('/by-worker'))}) }, waitUntil() {} }))`);
    await until(() => endpoints().length === 2, 'the worker to renew it too');
    await restarted.stop();
    const renewed = await serveWeb(world, ['--new-token']);
    expect(endpoints()).toEqual([]);

    await other.addInitScript(() => Reflect.deleteProperty(globalThis, 'PushManager'));
    await other.goto(`${renewed.url}#settings`);
    await other.getByText(/This browser has no push notifications/).waitFor();
    await review(other, 'no-push');
  },
);
