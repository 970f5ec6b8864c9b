import { execFileSync } from 'node:child_process';
import { PROJECT_ROOT } from './paths.ts';

/** Tests run the built command, as a user does. */
export default function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: PROJECT_ROOT, stdio: 'inherit' });
}
