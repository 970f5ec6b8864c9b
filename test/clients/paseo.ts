import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { until } from '../support/index.ts';
import { type RealClient, Search, snippet } from './stage.ts';

const search = new Search();
const program = search.program('paseo');

/** Its defaults reach a relay, and download speech models. */
const OFFLINE = { PASEO_RELAY_ENABLED: 'false', PASEO_DICTATION_ENABLED: 'false', PASEO_VOICE_MODE_ENABLED: 'false' };

/** The daemon can take longer to start than `until` waits. */
const POLL_MS = 500;

async function freeAddress() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return `127.0.0.1:${port}`;
}

function isListening(address: string) {
  return fetch(`http://${address}/api/health`).then(
    ({ ok }) => ok,
    () => false,
  );
}

export const paseo: RealClient = {
  name: 'Paseo',
  missing: search.missing,
  async start(stage) {
    const { world } = stage;
    const address = await freeAddress();
    const env = { ...stage.env, ...OFFLINE, PASEO_HOST: address };
    stage.write('.paseo/config.json', snippet('Paseo'));
    const daemon = spawn(program, ['daemon', 'start', '--foreground', '--no-relay', '--listen', address], {
      env,
      cwd: world.home.root,
      stdio: 'ignore',
    });
    world.onEnd(() => daemon.kill());
    while (!(await isListening(address))) {
      expect(daemon.exitCode, 'The daemon has exited').toBeNull();
      await sleep(POLL_MS);
    }

    const run = async (...args: string[]) => {
      const { code, stdout, stderr } = await world.tandem(args, { command: [program], env });
      expect(code, stderr).toBe(0);
      return stdout;
    };
    let agent = '';
    const permit = async (verb: string, ...flags: string[]) => {
      await run('permit', verb, agent, ...flags);
    };
    const logs = () => run('logs', agent);
    return {
      async send(prompt) {
        if (agent) await run('send', '--no-wait', agent, prompt);
        else agent = (await run('run', '--quiet', '--detach', '--provider', 'tandem', prompt)).trim();
      },
      sees: (shown) => until(async () => (await logs()).includes(shown), `"${shown}" in paseo logs`),
      /** With the command that the log shows: a dialog has one for each option, and a question an example. */
      async pick(label) {
        const log = await logs();
        if (label === 'SQLite') {
          expect(log.match(/Which database/g)).toHaveLength(1);
          expect(await run('permit', 'ls')).toContain('Which database');
        }
        const inputAfter = (line: string) =>
          new RegExp(`${line}:\\s+paseo permit allow \\w+ --input '(.*)'`).exec(log)?.[1];
        await permit(
          'allow',
          '--input',
          inputAfter(label) ?? inputAfter('for example')?.replace('Postgres', label) ?? log,
        );
      },
      allow: () => permit('allow'),
      async refuse() {
        await permit('deny', '--all', '--message', 'Not on Fridays');
        await until(() => world.lastResult()?.text.includes('Not on Fridays'));
      },
      cancelCard: () => permit('deny', '--all', '--interrupt'),
      stop: async () => void (await run('stop', agent)),
      async inspect() {
        const log = await logs();
        expect(log).toContain('DuckDB: About DuckDB');
        expect(log).not.toContain('[object Object]');
      },
      reload: () => stage.opening(() => run('agent', 'reload', agent)),
    };
  },
};
