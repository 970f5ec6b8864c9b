import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/paths.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

/** The real `bin`, around a command that prints one word. */
function installed(word: string) {
  const root = temporaryFolder();
  const [dist, env] = [join(root, 'dist'), { TANDEM_HOME: temporaryFolder() }];
  cpSync(join(PROJECT_ROOT, 'bin'), join(root, 'bin'), { recursive: true });
  mkdirSync(dist);
  const install = (next: string) => writeFileSync(join(dist, 'cli.cjs'), `(() => process.stdout.write('${next}'))`);
  install(word);
  const run = () => execFileSync(process.execPath, [join(root, 'bin/tandem.js'), 'ls'], { env, encoding: 'utf8' });
  return { cache: join(env.TANDEM_HOME, 'cache'), dist, install, run };
}

test('an upgrade runs the new code, also where that has the length of the cached code', () => {
  const { cache, dist, install, run } = installed('old');
  expect([run(), run(), readdirSync(cache).length]).toEqual(['old', 'old', 1]);
  install('new');
  expect([run(), readdirSync(cache).length, readdirSync(dist)]).toEqual(['new', 1, ['cli.cjs']]);
});

test('a damaged cache is replaced', () => {
  const { cache, run } = installed('fine');
  run();
  const file = join(cache, readdirSync(cache)[0] ?? '');
  const damaged = readFileSync(file).subarray(0, -100);
  writeFileSync(file, damaged);
  expect(run()).toBe('fine');
  expect(readFileSync(file).length).toBeGreaterThan(damaged.length);
});

test('a cache that cannot be written costs nothing but time', () => {
  const { cache, run } = installed('fine');
  writeFileSync(cache, 'a file in the way');
  expect([run(), run()]).toEqual(['fine', 'fine']);
});
