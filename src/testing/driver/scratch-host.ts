import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import manifest from '../../../package.json' with { type: 'json' };
import { locateClaude } from '../../claude/install/locate.ts';
import { parseInvocation } from '../../claude/process/invocation.ts';
import { connectTo, type HostChannel } from '../../host/client/connect.ts';
import { spawnHost, startHost } from '../../host/client/open.ts';
import { hostFiles } from '../../host/registry.ts';
import { invalidInput } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { quoted } from '../../lib/text.ts';
import type { SessionSpec } from '../../model/session.ts';
import { type ScriptedModel, startModel } from '../model/model.ts';
import type { Script } from '../model/script.ts';
import { createScratchHome, type ScratchHome } from '../scratch-home.ts';
import { copyProject } from './project-copy.ts';
import type { DriverOptions } from './types.ts';

/** A host ends in a quarter of a second. What is left after this is killed with its home. */
const HOST_EXIT_MS = 3000;

const OPTIONS: Record<keyof DriverOptions, true> = {
  project: true,
  files: true,
  folder: true,
  mode: true,
  claudeArgs: true,
  timeoutMs: true,
  claude: true,
  settings: true,
  env: true,
  trusted: true,
  onboarded: true,
  subscription: true,
  mods: true,
  sideScript: true,
  keepRequests: true,
};

export interface ScratchHost {
  model: ScriptedModel;
  home: ScratchHome;
  channel: HostChannel;
  debugLog: string;
}

/** Starts a session's host in a home of its own. This process's environment is left as it is, so several can run. */
export async function startScratchHost(
  script: Script,
  options: DriverOptions,
  lifetime: Lifetime,
): Promise<ScratchHost> {
  const unknown = Object.keys(options).filter((name) => !Object.hasOwn(OPTIONS, name));
  if (unknown.length > 0)
    throw invalidInput(`driveSession has no option ${quoted(...unknown)}. It has ${Object.keys(OPTIONS).join(', ')}.`);
  const { project, files = {}, mode = 'default' } = options;
  // Whoever names a project has approved its servers.
  const settings = project === undefined ? options.settings : { enableAllProjectMcpServers: true, ...options.settings };
  const claudePath = locateClaude(options.claude ?? (process.env.CLAUDE_CODE_EXECUTABLE || undefined), process.env);
  const model = await startModel(script, options);
  lifetime.onEnd(() => model.close());
  const home = createScratchHome({ ...options, settings, claude: claudePath, modelUrl: model.url });
  lifetime.onEnd(() => home.remove());
  if (project !== undefined) copyProject(project, home);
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
  const ownLog = `--debug-file=${join(home.root, 'debug.log')}`;
  const isPlugin = project !== undefined && existsSync(join(home.cwd, '.claude-plugin', 'plugin.json'));
  const claudeArgs = [ownLog, ...(isPlugin ? [`--plugin-dir=${home.cwd}`] : []), ...(options.claudeArgs ?? [])];
  const logFlag = parseInvocation(claudeArgs).flags.findLast(({ name }) => name === '--debug-file');
  const spec: SessionSpec = { ...flags, id, cwd: home.cwd, mode, claudePath, claudeArgs };
  await startHost(host, spec);
  const channel = await connectTo(hostFiles(id, home.env.TANDEM_HOME ?? join(home.home, '.tandem')).socket);
  lifetime.onEnd(() => channel.close());
  return { model, home, channel, debugLog: resolve(home.cwd, logFlag?.value ?? '') };
}
