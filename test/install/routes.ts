import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Installs the package `spec` in an empty folder, and gives the path of its `tandem` command. */
type Route = (spec: string, folder: string) => string;

export function run(cwd: string, command: string, ...args: string[]) {
  // `npm run` leaves its own settings in the environment, and they point at the checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_)|prefix$/.test(name)),
  );
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

const QUIET = ['--loglevel=error', '--no-audit', '--no-fund'];

function inProject(...flags: string[]): Route {
  return (spec, folder) => {
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
    run(folder, 'npm', 'install', ...QUIET, ...flags, spec);
    return join(folder, 'node_modules/.bin/tandem');
  };
}

export const ROUTES = {
  'ignore-scripts': inProject('--ignore-scripts'),
  project: inProject(),
  global(spec, folder) {
    run(folder, 'npm', 'install', ...QUIET, '--global', '--prefix', folder, spec);
    return join(folder, 'bin/tandem');
  },
  npx(spec, folder) {
    const flags = [...QUIET, '--yes', '--cache', join(folder, 'cache'), '--package', spec];
    return run(folder, 'npx', ...flags, '--call', 'command -v tandem').trim();
  },
} satisfies Record<string, Route>;
