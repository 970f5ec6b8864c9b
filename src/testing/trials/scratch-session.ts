import { randomUUID } from 'node:crypto';
import { stopSession } from '../../host/client/connect.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { SessionSpec } from '../../model/session.ts';
import { type ScriptedModel, startModel } from '../model/model.ts';
import type { Script } from '../model/script.ts';
import { createScratchHome } from '../scratch-home.ts';

/** What a launcher script needs to find its interpreter, and what says how to draw on this terminal. */
const KEPT_VARIABLES = ['PATH', 'TERM', 'COLORTERM', 'NO_COLOR', 'FORCE_COLOR'];

export interface ScratchSession {
  model: ScriptedModel;
  configDir: string;
  /** Not opened yet. */
  spec: SessionSpec;
}

/**
 * Moves this whole process into a scratch home on a scripted model: a host and its Claude inherit our environment,
 * and nothing of the user's login or settings may be in it. The lifetime's end clears it all away.
 */
export async function enterScratchHome(
  script: Script,
  claudePath: string,
  lifetime: Lifetime,
  mods = true,
): Promise<ScratchSession> {
  const model = await startModel(script);
  lifetime.onEnd(() => model.close());
  const kept = Object.entries(process.env).filter(([name]) => KEPT_VARIABLES.includes(name));
  const home = createScratchHome({ modelUrl: model.url, mods, env: Object.fromEntries(kept) });
  lifetime.onEnd(() => home.remove());
  const usersEnv = { ...process.env };
  replaceEnvironment(home.env);
  lifetime.onEnd(() => replaceEnvironment(usersEnv));

  const id = randomUUID();
  lifetime.onEnd(() => stopSession(id));
  const options = { keepAlive: false, trust: false, questions: 'auto', claudePath } as const;
  return { model, configDir: home.configDir, spec: { ...options, claudeArgs: [], id, cwd: home.cwd, start: 'soon' } };
}

function replaceEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}
