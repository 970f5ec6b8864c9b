import module from 'node:module';
import { fileURLToPath } from 'node:url';

// From version 22 on, Node can keep what it compiles of every module that is imported after this one has run.
// The cache lies beside the code and not in the shared temporary folder, so only those who may change the code may
// change it. Where it cannot be written, Node goes without.
module.enableCompileCache?.(fileURLToPath(new URL('../dist/cache', import.meta.url)));
