import { execFile } from 'node:child_process';
import { realpathSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { isRecord, readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { log } from '../lib/log.ts';
import { statePath } from '../lib/paths.ts';
import { isAtLeast } from '../lib/text.ts';

/** The oldest Claude Code that the tests run on. */
export const OLDEST_SUPPORTED = '2.1.306';

const CACHE_FORMAT = 1;
/** The first run after an update reads a few hundred megabytes from disk. */
const VERSION_TIMEOUT_MS = 15_000;
/** A smaller file is a wrapper or a version manager's shim, which stays the same when Claude Code is updated. */
const MIN_BINARY_BYTES = 1024 * 1024;

export function isSupported(version: string): boolean {
  return isAtLeast(version, OLDEST_SUPPORTED);
}

/** The version of the Claude Code at `path`, or `undefined` if it does not say. It is asked once for each binary. */
export async function readClaudeVersion(path: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const cachePath = statePath('claude-version.json');
  const binary = fingerprint(path);
  const cache = readJsonIfAny(cachePath);
  const isCached = binary && isRecord(cache) && cache.version === CACHE_FORMAT && cache.binary === binary;
  if (isCached && typeof cache.claude === 'string') return cache.claude;

  const claude = await askClaudeVersion(path, env);
  try {
    if (binary && claude) writePrivateFile(cachePath, JSON.stringify({ version: CACHE_FORMAT, binary, claude }));
  } catch (error) {
    log.error("could not remember Claude Code's version", error);
  }
  return claude;
}

/** Runs `claude --version`, past the cache. */
export async function askClaudeVersion(path: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(path, ['--version'], { env, timeout: VERSION_TIMEOUT_MS });
    return /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m.exec(stdout)?.[1];
  } catch {
    return undefined;
  }
}

function fingerprint(path: string): string | undefined {
  try {
    const { size, mtimeMs } = statSync(path);
    return size < MIN_BINARY_BYTES ? undefined : `${realpathSync(path)} ${size} ${mtimeMs}`;
  } catch {
    return undefined;
  }
}
