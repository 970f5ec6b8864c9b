import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Argument, program } from 'commander';
import { PROJECT_ROOT } from '../support/index.ts';
import { checkCommands, checkContents, checkTestingExample } from './checks.ts';
import { ROUTES, run } from './routes.ts';

const { git } = program
  .name('npm run test:install --')
  .description('Installs the package outside the checkout, as a user would, and runs it there.')
  .addArgument(new Argument('[routes...]', 'how to install').choices(Object.keys(ROUTES)).default([], 'all'))
  .option('--git', "install the last commit from a git URL, and not npm pack's tarball")
  .parse()
  .opts();
// A git URL has no build in it, so it cannot do without scripts.
const allRoutes = Object.keys(ROUTES).filter((route) => !git || route !== 'ignore-scripts');
const routes = (program.args.length > 0 ? program.args : allRoutes) as (keyof typeof ROUTES)[];

const scratch = mkdtempSync(join(tmpdir(), 'tandem-install-'));
try {
  const spec = git ? gitUrl() : tarball();
  for (const route of routes) {
    const folder = join(scratch, route);
    mkdirSync(folder);
    const tandem = ROUTES[route](spec, folder);
    checkContents(tandem);
    await checkCommands(tandem);
    if (route === 'project' || route === 'ignore-scripts') checkTestingExample(folder);
    console.log(`Works from ${git ? 'a git URL' : 'the tarball'} on Node ${process.versions.node}: ${route}`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

function gitUrl() {
  return `git+${pathToFileURL(PROJECT_ROOT).href}#${run(PROJECT_ROOT, 'git', 'rev-parse', 'HEAD').trim()}`;
}

function tarball() {
  const output = run(PROJECT_ROOT, 'npm', 'pack', '--silent', '--pack-destination', scratch);
  return join(scratch, output.trim().split('\n').at(-1) ?? '');
}
