import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { generateRequestDetails } from 'web-push';
import { log } from '../../../lib/log.ts';
import type { PushTarget } from '../../protocol/commands.ts';
import type { PushMessage } from '../../protocol/messages.ts';
import type { Subscriptions } from './subscriptions.ts';

/** How long the service keeps a message for a phone that is off. After that it is no news. */
const KEPT_SECONDS = 4 * 60 * 60;
/** A service answers at once or not at all. */
const TIMEOUT_MS = 15_000;
/** The pause before each attempt. A laptop's network is often back within a minute. */
const ATTEMPTS_MS = [0, 5000, 60_000];
/** The standard wants a contact for the sender. This one says nothing about the user. */
const CONTACT = 'https://www.npmjs.com/package/tandem-acp';
/** How a service says that the browser has given the subscription up, or that it takes nothing from us for it. */
const REFUSED = [400, 401, 403, 404, 410];

/** Sends a message, encrypted, to every browser that has subscribed. Never fails. */
export async function sendPush(subscriptions: Subscriptions, message: PushMessage): Promise<void> {
  const sendTo = async (target: PushTarget): Promise<void> => {
    for (const pause of ATTEMPTS_MS) {
      await sleep(pause);
      if (!subscriptions.has(target.endpoint)) return;
      const status = await post(subscriptions, target, message).catch(() => undefined);
      if (status && REFUSED.includes(status)) return subscriptions.remove(target.endpoint);
      if (status && status < 300) return;
      log.info(`the push service at ${new URL(target.endpoint).host} answered ${status ?? 'nothing'}`);
      if (status && status < 500 && status !== 429) return;
    }
  };
  await Promise.all(subscriptions.targets.map(sendTo)).catch((error: unknown) => log.error('a push failed', error));
}

async function post(subscriptions: Subscriptions, target: PushTarget, message: PushMessage): Promise<number> {
  const { method, headers, body } = generateRequestDetails(target, JSON.stringify(message), {
    vapidDetails: { subject: CONTACT, ...subscriptions.keys() },
    TTL: KEPT_SECONDS,
    urgency: 'high',
    // A phone that was off gets only each session's newest.
    topic: createHash('sha256').update(message.sessionId).digest('base64url').slice(0, 32),
  });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(target.endpoint, {
    method,
    headers,
    body: new Uint8Array(body),
    signal,
    redirect: 'manual',
  });
  await response.body?.cancel();
  return response.status;
}
