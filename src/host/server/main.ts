import { closeSync, writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { failureOf } from '../../lib/errors.ts';
import { Lifetime } from '../../lib/lifetime.ts';
import { log, openLog } from '../../lib/log.ts';
import type { SessionSpec } from '../../model/session.ts';
import { HOST_READY } from '../protocol.ts';
import { hostSession } from './server.ts';

// The host process. It reads its session's spec from stdin, and writes one report to stdout.

const STDOUT = 1;

const lifetime = new Lifetime();
lifetime.onEnd(() => process.exit());
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void lifetime.end());
process.on('unhandledRejection', (error) => log.error('unhandled rejection', error));
process.on('uncaughtException', (error) => {
  log.error('uncaught exception', error);
  void lifetime.end();
});

void text(process.stdin).then(host);

async function host(input: string): Promise<void> {
  try {
    const spec = JSON.parse(input) as SessionSpec;
    openLog(`session-${spec.id}`);
    const isHost = await hostSession(spec, lifetime);
    report(HOST_READY);
    if (!isHost) await lifetime.end();
  } catch (error) {
    log.error('the host did not start', error);
    report(JSON.stringify(failureOf(error)));
    await lifetime.end();
  }
}

function report(outcome: string): void {
  writeSync(STDOUT, outcome);
  closeSync(STDOUT);
}
