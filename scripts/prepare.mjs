// Makes `npm install --global <git URL>` work, which npm 10.9 and 11.19 fail at. For any other install it does nothing.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: gitUrl } = process.env;

// To build a git URL, npm runs `npm install` in a temporary clone. Under `--global` that inner install is global too:
// it fetches no build tools, and puts a link to the clone in place of the folder that the outer install is filling.
if (isGlobal === 'true' && gitUrl) {
  const modules = join(prefix, 'lib/node_modules');
  const target = join(modules, 'tandem-acp');
  if (existsSync(target) && realpathSync(target) === process.cwd()) {
    const displaced = readdirSync(modules).find((name) => name.startsWith('.tandem-acp-'));
    rmSync(target);
    if (displaced) renameSync(join(modules, displaced), target);
  }
  if (!existsSync('node_modules/esbuild')) {
    execFileSync('npm', ['ci', '--global=false', '--prefix=.', '--include=dev', '--ignore-scripts'], {
      stdio: 'inherit',
    });
  }
}
