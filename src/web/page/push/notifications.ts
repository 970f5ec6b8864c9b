import { invalidInput, messageOf } from '../../../lib/errors.ts';
import type { PushTarget } from '../../protocol/commands.ts';
import type { RemoteList } from '../remote/remote-list.ts';
import { TOKEN } from '../state/route.ts';
import { readText, writeText } from '../state/stored.ts';
import { takeTap } from './taps.ts';

/** A browser that cannot reach its push service can wait for ever. */
const SUBSCRIBE_TIMEOUT_MS = 30_000;

const ENDPOINT_KEY = 'push-endpoint';

/** Why this browser cannot be notified, if it cannot. */
export function whyNoPush(): string | undefined {
  if (!isSecureContext) return 'Notifications need an https address, or 127.0.0.1. Open the page through one of those.';
  if ('serviceWorker' in navigator && 'PushManager' in globalThis && 'Notification' in globalThis) return undefined;
  return 'This browser has no push notifications. On an iPhone, add the page to the Home Screen and open it from there.';
}

/** `dropped`: the browser has a subscription, which the server has given up. */
export async function pushState(list: RemoteList): Promise<'on' | 'off' | 'dropped'> {
  const subscription = await currentSubscription();
  if (!subscription) return 'off';
  return (await list.request({ type: 'push-is-on', endpoint: subscription.endpoint })) ? 'on' : 'dropped';
}

/** A browser can change or lose its subscription, and Safari does not tell the worker. */
export async function renewPush(list: RemoteList): Promise<void> {
  const known = readText(ENDPOINT_KEY);
  if (!known || whyNoPush() || Notification.permission !== 'granted') return;
  const current = await currentSubscription();
  if (current?.endpoint === known) return;
  await register(list, current ?? (await subscribe(await list.request({ type: 'push-key' }))));
  if (readText(ENDPOINT_KEY) !== known) await list.request({ type: 'push-off', endpoint: known });
}

export async function turnPushOn(list: RemoteList): Promise<void> {
  // Safari asks only if this is the first thing that the press does.
  if ((await Notification.requestPermission()) !== 'granted')
    throw invalidInput("Notifications are not allowed for this page. Allow them in the browser's site settings.");
  const key = await list.request({ type: 'push-key' });
  const timeout = new Promise<never>((_, reject) => setTimeout(reject, SUBSCRIBE_TIMEOUT_MS, 'it did not answer'));
  const subscription = await Promise.race([subscribe(key), timeout]).catch((error: unknown) => {
    throw invalidInput(`The browser could not subscribe with its push service: ${messageOf(error)}`);
  });
  await register(list, subscription);
}

export async function turnPushOff(list: RemoteList): Promise<void> {
  const subscription = await currentSubscription();
  writeText(ENDPOINT_KEY, '');
  if (!subscription) return;
  await list.request({ type: 'push-off', endpoint: subscription.endpoint });
  await subscription.unsubscribe();
}

/** Goes where a tapped notification leads, whether the page was open, asleep or closed. */
export function followNotificationTaps(): void {
  if (whyNoPush()) return;
  const follow = async (): Promise<void> => {
    const route = document.hidden ? undefined : await takeTap().catch(() => undefined);
    if (route) location.assign(`#${route}`);
  };
  navigator.serviceWorker.onmessage = follow;
  document.addEventListener('visibilitychange', follow);
  void follow();
}

/** What the user is looking at needs no reminder. */
export async function closeNotifications(sessionId: string): Promise<void> {
  const shown = (await (await registration())?.getNotifications()) ?? [];
  for (const notification of shown) if (notification.tag.startsWith(sessionId)) notification.close();
}

async function register(list: RemoteList, subscription: PushSubscription): Promise<void> {
  await list.request({ type: 'push-on', target: subscription.toJSON() as PushTarget });
  writeText(ENDPOINT_KEY, subscription.endpoint);
}

async function subscribe(applicationServerKey: string): Promise<PushSubscription> {
  await navigator.serviceWorker.register(`/worker.js?token=${TOKEN}`);
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier one may be for other keys, or one that its service has given up.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
}

async function currentSubscription(): Promise<PushSubscription | null | undefined> {
  return (await registration())?.pushManager.getSubscription();
}

async function registration(): Promise<ServiceWorkerRegistration | undefined> {
  return whyNoPush() ? undefined : navigator.serviceWorker.getRegistration().catch(() => undefined);
}
