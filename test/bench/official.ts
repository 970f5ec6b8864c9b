import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/index.ts';

export const OFFICIAL_VERSION = '0.117.1';

/** The official adapter's entry point. It is installed at the first call, and is no dependency of ours. */
export function officialAdapter() {
  const prefix = join(PROJECT_ROOT, 'node_modules/.cache', `official-adapter-${OFFICIAL_VERSION}`);
  const entry = join(prefix, 'node_modules/.bin/claude-agent-acp');
  if (existsSync(entry)) return entry;
  console.error(`Installing the official adapter in ${prefix}`);
  mkdirSync(prefix, { recursive: true });
  // Its optional dependency is a copy of Claude Code, and here it runs the same one as Tandem.
  const flags = ['--prefix', prefix, '--omit=optional', '--ignore-scripts', '--loglevel=error'];
  execFileSync('npm', ['install', ...flags, `@agentclientprotocol/claude-agent-acp@${OFFICIAL_VERSION}`], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  return entry;
}
