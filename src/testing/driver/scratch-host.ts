import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import manifest from '../../../package.json' with { type: 'json' };
import { locateClaude } from '../../claude/install/locate.ts';
import { connectTo, type HostChannel } from '../../host/client/connect.ts';
import { startHost } from '../../host/client/open.ts';
import { spawnHost } from '../../host/client/spawn.ts';
import { hostFiles } from '../../host/registry.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { SessionSpec } from '../../model/session.ts';
import { type ScriptedModel, startModel } from '../model/model.ts';
import type { Script } from '../model/script.ts';
import { createScratchHome, type ScratchHome } from '../scratch-home.ts';
import type { DriverOptions } from './types.ts';

/** A host ends in a quarter of a second. What is left after this is killed with its home. */
const HOST_EXIT_MS = 3000;

export interface ScratchHost {
  model: ScriptedModel;
  home: ScratchHome;
  channel: HostChannel;
}

/** Starts a session's host in a home of its own. This process's environment is left as it is, so several can run. */
export async function startScratchHost(
  script: Script,
  options: DriverOptions,
  lifetime: Lifetime,
): Promise<ScratchHost> {
  const { files = {}, mode = 'default', claudeArgs = [] } = options;
  const claudePath = locateClaude(options.claude ?? (process.env.CLAUDE_CODE_EXECUTABLE || undefined), process.env);
  const model = await startModel(script, options);
  lifetime.onEnd(() => model.close());
  const home = createScratchHome({ ...options, claude: claudePath, modelUrl: model.url });
  lifetime.onEnd(() => home.remove());
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(home.cwd, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }

  // By its name the package is found both from its bundle and from its source.
  const root = dirname(createRequire(import.meta.filename).resolve(`${manifest.name}/package.json`));
  const host = spawnHost(join(root, 'bin', 'host.js'), home.env);
  const exited = once(host, 'exit').catch(() => undefined);
  lifetime.onEnd(() => {
    host.kill();
    host.ref();
    return Promise.race([exited, sleep(HOST_EXIT_MS, undefined, { ref: false })]);
  });
  const id = randomUUID();
  const flags = { keepAlive: false, trust: false, questions: 'auto', start: 'now' } as const;
  const spec: SessionSpec = { ...flags, id, cwd: home.cwd, mode, claudePath, claudeArgs: [...claudeArgs] };
  await startHost(host, spec);
  const channel = await connectTo(hostFiles(id, home.env.TANDEM_HOME ?? join(home.home, '.tandem')).socket);
  lifetime.onEnd(() => channel.close());
  return { model, home, channel };
}
