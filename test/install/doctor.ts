import { replies } from '../support/index.ts';
import { inScene } from '../support/scene.ts';

// `tandem doctor` on the checkout's Claude Code, in a scratch home that passes for a signed-in one.

const { code, stdout, stderr } = await inScene(replies(), {}, (world) => world.tandem(['doctor']));
console.log(stdout + stderr);
process.exitCode = code ?? 1;
