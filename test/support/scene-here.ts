import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scene } from './scene.ts';

/** A scene whose home this process uses too, for a test that calls Tandem's code directly. */
export async function sceneHere(...options: Parameters<typeof scene>) {
  const world = await scene(...options);
  vi.stubEnv('CLAUDE_CONFIG_DIR', world.home.configDir);
  vi.stubEnv('TANDEM_HOME', join(world.home.home, '.tandem'));
  onTestFinished(() => void vi.unstubAllEnvs());
  return world;
}
