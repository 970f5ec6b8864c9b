import { expect, test } from 'vitest';
import lockfile from '../../package-lock.json' with { type: 'json' };

const packages: [string, { resolved?: string; dev?: boolean }][] = Object.entries(lockfile.packages);

test('the lockfile names no registry, so it installs from any mirror', () => {
  expect(packages.filter(([, { resolved }]) => resolved)).toEqual([]);
});

test('a user installs the PTY module and nothing else: the rest is bundled, and Claude Code is their own', () => {
  const installed = packages.filter(([path, { dev }]) => path && !dev).map(([path]) => path);
  expect(installed).toEqual(['node_modules/node-addon-api', 'node_modules/node-pty']);
});
