import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { isAtLeast } from '../../lib/text.ts';
import { VERSION_TIMEOUT_MS } from '../timing.ts';

/** The oldest Claude Code that the tests run on. */
export const OLDEST_SUPPORTED = '2.1.306';

export function isSupported(version: string): boolean {
  return isAtLeast(version, OLDEST_SUPPORTED);
}

/** The version of the Claude Code at `path`, or `undefined` if it does not say. */
export async function askClaudeVersion(path: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(path, ['--version'], { env, timeout: VERSION_TIMEOUT_MS });
    return /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m.exec(stdout)?.[1];
  } catch {
    return undefined;
  }
}
