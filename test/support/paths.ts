import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const TANDEM = join(PROJECT_ROOT, 'bin/tandem.js');

/** Finds the binary in its platform package: the main package has it only after its install script has run. */
function installedClaude(name: string) {
  const manifest = createRequire(import.meta.url).resolve(`${name}/package.json`);
  const platform = `@anthropic-ai/claude-code-${process.platform}-${process.arch}${isMusl() ? '-musl' : ''}`;
  const path = join(dirname(createRequire(manifest).resolve(`${platform}/package.json`)), 'claude');
  const { version }: { version: string } = JSON.parse(readFileSync(manifest, 'utf8'));
  return { version, path };
}

function isMusl() {
  return process.platform === 'linux' && readFileSync('/proc/self/maps', 'utf8').includes('ld-musl');
}

const current = installedClaude('@anthropic-ai/claude-code');
const previous = installedClaude('claude-code-previous');

export const CLAUDE = current.path;

/** `npm run test:thorough` adds what would take `npm test` past twenty minutes on two slow cores. */
export const IS_THOROUGH = process.env.TANDEM_TEST_THOROUGH === '1';

export const BOTH_CLAUDES = [current, previous];

/** For `describe.each(CLAUDES)('on $version', ({ path }) => …)`. The previous one takes over twice as long. */
export const CLAUDES = IS_THOROUGH ? BOTH_CLAUDES : [current];
