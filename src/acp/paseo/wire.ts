import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { parseJsonIfAny } from '../../lib/files.ts';

const Resolution = z.object({
  /** The button that was pressed in the app. The command line sends none. */
  selectedActionId: z.nullish(z.string()),
  updatedInput: z.optional(z.unknown()),
  message: z.nullish(z.string()),
});

const SUBSCRIBE = 'session.events.set_subscription';

const Message = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('status'),
    payload: z.object({
      status: z.literal('server_info'),
      features: z.nullish(z.object({ explicitEventSubscriptions: z.nullish(z.boolean()) })),
    }),
  }),
  z.object({ type: z.literal(`${SUBSCRIBE}.response`), payload: z.object({ error: z.optional(z.unknown()) }) }),
  z.object({
    type: z.literal('agent_permission_request'),
    payload: z.object({
      agentId: z.string(),
      request: z.object({ id: z.string(), metadata: z.object({ toolCallId: z.string() }) }),
    }),
  }),
  z.object({
    type: z.literal('agent_permission_resolved'),
    payload: z.object({ agentId: z.string(), requestId: z.string(), resolution: Resolution }),
  }),
]);

const Frame = z.object({ type: z.literal('session'), message: Message });

/** How the user answered a card, with all that Paseo leaves out of its ACP reply. */
export type Resolution = z.infer<typeof Resolution>;
export type DaemonMessage = z.infer<typeof Message>;

/** The message in a frame, if it is one of the few that concern us. */
export function parseFrame(frame: string): DaemonMessage | undefined {
  return Frame.safeParse(parseJsonIfAny(frame)).data?.message;
}

/** Before 0.10 the password is part of a subprotocol's name, which takes only these characters. */
export function passwordProtocol(password: string | undefined): string | undefined {
  return password && /^[\w!#$%&'*+.^`|~-]+$/.test(password) ? `paseo.bearer.${password}` : undefined;
}

// These two frames are all that Tandem ever sends to the daemon.

export function helloFrame(password: string | undefined): string {
  return JSON.stringify({
    type: 'hello',
    clientId: `tandem-${randomUUID()}`,
    clientType: 'cli',
    protocolVersion: 1,
    capabilities: { explicit_event_subscriptions: true },
    auth: password === undefined ? undefined : { kind: 'password', password },
  });
}

export function subscribeFrame(): string {
  const events = ['agent_permission_request', 'agent_permission_resolved'];
  const message = { type: `${SUBSCRIBE}.request`, requestId: randomUUID(), events };
  return JSON.stringify({ type: 'session', message });
}
