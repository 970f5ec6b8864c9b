import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Card } from './card.ts';
import type { Scene } from './scene.ts';
import { until } from './until.ts';

interface DaemonOptions {
  password?: string;
  /** As Paseo will be once the subprotocol has gone: only the greeting can bring the password. */
  passwordInHello?: boolean;
  unixSocket?: boolean;
  /** As from Paseo 0.8: events go only to those who have subscribed. */
  subscriptions?: boolean;
}

const AGENT_ID = 'f00d0000-0000-4000-8000-000000000001';
/** A real daemon's broadcast trailed its ACP reply by up to this. */
const BROADCAST_LAG_MS = 21;

/** The socket of a Paseo daemon, and its `permit` commands, as recorded from 0.5. The scene's editor is its ACP side. */
export async function paseoDaemon(world: Scene, options: DaemonOptions = {}) {
  const { password, passwordInHello, unixSocket, subscriptions } = options;
  const home = join(world.home.home, '.paseo');
  const listeners = new Set<WebSocket>();
  const announced = new Map<Card, string>();
  /** Every frame that a client has sent. */
  const received: { type: string; message?: { type: string } }[] = [];
  let accepting = true;

  const send = (socket: WebSocket, type: string, payload: object) =>
    socket.send(JSON.stringify({ type: 'session', message: { type, payload } }));
  const broadcast = (type: string, payload: object) => {
    for (const socket of listeners) send(socket, type, { agentId: AGENT_ID, ...payload });
  };

  const server = createServer();
  const sockets = new WebSocketServer({
    server,
    path: '/ws',
    verifyClient: ({ req }, done) =>
      done(
        accepting &&
          (passwordInHello || req.headers['sec-websocket-protocol'] === (password && `paseo.bearer.${password}`)),
      ),
    handleProtocols: ([first = false]) => !passwordInHello && first,
  });
  sockets.on('connection', (socket) => {
    let maySubscribe = false;
    socket.on('close', () => listeners.delete(socket));
    socket.on('message', (data) => {
      const frame = JSON.parse(String(data));
      received.push(frame);
      if (
        passwordInHello &&
        frame.type === 'hello' &&
        (frame.auth?.kind !== 'password' || frame.auth.password !== password)
      ) {
        socket.close(4401, 'Incorrect password');
      } else if (
        frame.type === 'hello' &&
        frame.protocolVersion === 1 &&
        frame.clientType === 'cli' &&
        frame.clientId
      ) {
        maySubscribe = frame.capabilities?.explicit_event_subscriptions;
        send(socket, 'status', { status: 'server_info', features: { explicitEventSubscriptions: subscriptions } });
        if (!subscriptions) listeners.add(socket);
      } else if (maySubscribe && frame.message?.type === 'session.events.set_subscription.request') {
        const wanted = ['agent_permission_request', 'agent_permission_resolved'];
        if (wanted.every((event) => frame.message.events.includes(event))) listeners.add(socket);
        send(socket, 'session.events.set_subscription.response', { requestId: frame.message.requestId });
      }
    });
  });

  mkdirSync(home, { recursive: true });
  const path = join(home, 'socket');
  await once(server.listen(unixSocket ? { path } : { host: '127.0.0.1', port: 0 }), 'listening');
  const listen = unixSocket ? `unix://${path}` : `127.0.0.1:${(server.address() as AddressInfo).port}`;
  writeFileSync(join(home, 'paseo.pid'), JSON.stringify({ pid: process.pid, listen }));

  function drop() {
    listeners.clear();
    for (const socket of sockets.clients) socket.terminate();
  }
  onTestFinished(() => {
    drop();
    server.close();
  });

  function announce(card: Card) {
    const id = randomUUID();
    announced.set(card, id);
    broadcast('agent_permission_request', { request: { id, kind: 'tool', metadata: { toolCallId: card.id } } });
  }

  function resolve(card: Card, button: string, resolution: object) {
    card.choose(button);
    const requestId = announced.get(card);
    setTimeout(() => broadcast('agent_permission_resolved', { requestId, resolution }), BROADCAST_LAG_MS);
  }

  return {
    /** What Paseo launches an agent with. */
    launch: { env: { PASEO_AGENT_ID: AGENT_ID, PASEO_PASSWORD: password }, onCard: announce },
    received,
    announce,
    broadcast,
    requestIdOf: (card: Card) => announced.get(card),
    linked: () => until(() => listeners.size > 0, 'a link to the daemon'),
    /** Drops every connection, and refuses new ones until `comeBack`. */
    goAway() {
      accepting = false;
      drop();
    },
    comeBack() {
      accepting = true;
    },
    /** `paseo permit allow [--input]`: ACP gets the first `allow_once`, whatever the input. */
    allow: (card: Card, updatedInput?: object) => resolve(card, 'allow_once', { behavior: 'allow', updatedInput }),
    /** `paseo permit deny [--message]` */
    deny: (card: Card, message?: string) => resolve(card, 'reject_once', { behavior: 'deny', message }),
    /** A button in the app. */
    press(card: Card, name: string) {
      const { optionId = name, kind = '' } = card.options.find((option) => option.name.includes(name)) ?? {};
      const verdict = kind.startsWith('allow')
        ? { behavior: 'allow' }
        : { behavior: 'deny', message: 'Denied by user' };
      resolve(card, optionId, { ...verdict, selectedActionId: optionId });
    },
  };
}
