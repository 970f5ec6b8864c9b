import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../lib/files.ts';
import { Lifetime } from '../../lib/lifetime.ts';
import { pending } from '../../lib/waiting.ts';
import type { HookHandler } from '../hooks/server.ts';
import { askClaudeVersion, locateClaude } from '../install/locate.ts';
import { ModLink } from '../mod/link.ts';
import { copyPlugin, loadsMod } from '../mod/plugin.ts';
import type { ClaudeArguments } from '../process/arguments.ts';
import { type ProcessOptions, startProcess } from '../process/instance.ts';
import { claudeEnvironment } from '../process/launch.ts';
import { findObstacle } from '../process/preflight.ts';
import { versionProblem } from '../process/readiness.ts';
import { Claude, type Owner } from './claude.ts';

export interface StartOptions extends Omit<ProcessOptions, 'path' | 'env' | 'onHook'> {
  owner: Owner;
  given: ClaudeArguments;
  /** An earlier start has shown that a policy forbids the mod. */
  isModForbidden: boolean;
  /** Set for a Claude that is only there to show its startup dialogs. It is called once they are over. */
  onlyUntilStarted?: () => void;
}

/** Starts Claude Code, with the mod if it can load that. */
export async function startClaude(options: StartOptions): Promise<Claude> {
  const lifetime = new Lifetime();
  lifetime.onEnd(() => rmSync(options.folder, { recursive: true, force: true }));
  try {
    return await start(options, lifetime);
  } catch (error) {
    await lifetime.end();
    throw error;
  }
}

async function start(options: StartOptions, lifetime: Lifetime): Promise<Claude> {
  const { spec, choices, given, folder, owner, onlyUntilStarted } = options;
  const env = claudeEnvironment(spec);
  const path = locateClaude(spec.claudePath, env);
  const obstacle = findObstacle({ cwd: spec.cwd, env, args: options.args, given, mode: choices.mode });
  if (obstacle) throw obstacle;
  const version = await askClaudeVersion(path, env);
  const unsupported = versionProblem(version);
  if (unsupported) throw unsupported;

  const withheld = options.isModForbidden ? 'policy' : loadsMod(version) ? undefined : 'too-old';
  const link = new ModLink();
  const socketPath = join(folder, 'mod');
  makePrivateFolder(folder);
  if (!withheld) await link.listen(socketPath, lifetime);
  const args = withheld ? options.args : [copyPlugin(folder), ...options.args];

  let claude: Claude | undefined;
  const wired = pending<Claude>();
  const onHook: HookHandler = (hook, hungUp) => {
    if (!onlyUntilStarted) return claude?.hooks.handle(hook, hungUp) ?? wired.promise.then(() => onHook(hook, hungUp));
    onlyUntilStarted();
    return {};
  };
  const started = await startProcess(
    { ...options, path, env: { ...env, TANDEM_MOD_SOCKET: socketPath }, args, onHook, isOld: !loadsMod(version) },
    lifetime,
  );
  const process = onlyUntilStarted ? { ...started, hasStarted: () => false } : started;
  claude = new Claude({ spec, launchedWith: choices, limits: given.limits, process, link, withheld, owner });
  wired.resolve(claude);
  return claude;
}
