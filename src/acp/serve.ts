import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageTooLargeError, ndJsonStream } from '@agentclientprotocol/sdk/unstable';
import { invalidInput } from '../lib/errors.ts';
import { openLog } from '../lib/log.ts';
import type { SessionOptions } from '../model/session.ts';
import { createAgent } from './agent.ts';
import { type ShowMenu, showMenu } from './cards/buttons.ts';
import { paseoLaunch } from './paseo/launch.ts';

/** Room for a prompt with a dozen large photographs in base64. */
const MAX_MESSAGE_MB = 128;
/** Clients kill an agent 1.5 s after closing its stdin, and a host also notices a viewer that just vanishes. */
const GOODBYE_TIMEOUT_MS = 500;

/** Speaks ACP on stdio until the client closes it or a signal asks us to go. */
export async function serveAcp(options: SessionOptions): Promise<void> {
  openLog('acp');
  const { app, leave } = createAgent(options, await menusFor(process.env));
  const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>;
  const connection = app.connect(ndJsonStream(stdout(), input, { maxMessageBytes: MAX_MESSAGE_MB * 2 ** 20 }));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => connection.close());
  await connection.closed;
  await Promise.race([leave(), sleep(GOODBYE_TIMEOUT_MS)]);
  if (connection.signal.reason instanceof MessageTooLargeError)
    throw invalidInput(`The editor sent a message of over ${MAX_MESSAGE_MB} MB. Attach less at once.`);
}

async function menusFor(env: NodeJS.ProcessEnv): Promise<ShowMenu> {
  const launch = paseoLaunch(env);
  return launch ? (await import('./paseo/menus.ts')).paseoMenus(launch) : showMenu;
}

/** A write ends only when the pipe has taken it, so a client that stops reading slows us and fills no buffer. */
function stdout(): WritableStream<Uint8Array> {
  // The failed write reports the error, and that closes the connection.
  process.stdout.on('error', () => undefined);
  return new WritableStream({
    write: (frame) =>
      new Promise((resolve, reject) => process.stdout.write(frame, (error) => (error ? reject(error) : resolve()))),
  });
}
