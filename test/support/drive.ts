import { onTestFinished } from 'vitest';
import { type DriverOptions, driveSession, type Script } from '../../src/testing/index.ts';
import { CLAUDE } from './paths.ts';

/** A driven session that ends with the test. */
export async function drive(script: Script, options: DriverOptions = {}) {
  const session = await driveSession(script, { claude: CLAUDE, ...options });
  onTestFinished(async () => {
    await session.dispose();
    if (session.model.errors.length > 0) throw session.model.errors[0];
  });
  return session;
}
