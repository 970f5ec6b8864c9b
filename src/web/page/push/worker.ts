import { PERFORM } from '../../protocol/commands.ts';
import type { PushMessage } from '../../protocol/messages.ts';
import { leaveTap } from './taps.ts';

// The service worker. It shows notifications and opens the page from them, and stands in no request's way.

declare const self: ServiceWorkerGlobalScope;

self.addEventListener('install', () => void self.skipWaiting());

self.addEventListener('push', (event) => {
  if (!event.data) return;
  const { title, body, sessionId, cardId }: PushMessage = event.data.json();
  // A notification that repeats takes the place of the earlier one.
  const route = cardId ? `${sessionId}/${cardId}` : sessionId;
  const options = { body, tag: route, renotify: true, icon: `/icon.png${self.location.search}` };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.tag));
});

self.addEventListener('pushsubscriptionchange', (event) => event.waitUntil(renew(event)));

async function renew({ oldSubscription, newSubscription }: PushSubscriptionChangeEvent): Promise<void> {
  const fresh =
    newSubscription ?? (oldSubscription && (await self.registration.pushManager.subscribe(oldSubscription.options)));
  if (!fresh) return;
  const socket = new WebSocket(`${self.location.origin.replace('http', 'ws')}/list${self.location.search}`);
  await new Promise((resolve) => {
    socket.onopen = () => {
      socket.send(
        JSON.stringify({ jsonrpc: '2.0', method: PERFORM, params: { type: 'push-on', target: fresh.toJSON() } }),
      );
      socket.close();
    };
    socket.onclose = resolve;
  });
}

/** The worker's own address has the token. */
async function open(route: string): Promise<unknown> {
  await leaveTap(route);
  const pages = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const page = pages.find(({ url }) => new URL(url).search === self.location.search);
  if (!page) return self.clients.openWindow(`/${self.location.search}#${route}`);
  page.postMessage('tap');
  return page.focus();
}
