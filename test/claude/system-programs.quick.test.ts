import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { systemProgram } from '../../src/claude/install/locate.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

test("a program that is not in /bin runs from a script with no PATH, and a wrapper does not replace the system's", () => {
  const folder = join(temporaryFolder(), "it's a store");
  mkdirSync(folder);
  for (const name of ['only-here', 'cat']) writeFileSync(join(folder, name), '#!/bin/sh\necho mine\n', { mode: 0o755 });
  const run = (name: string, input?: string) =>
    execFileSync('/bin/sh', ['-c', systemProgram(name, folder)], { env: { PATH: '/none' }, input }).toString();
  expect([run('only-here'), run('cat', 'given')]).toEqual(['mine\n', 'given']);
});
