import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { COMMAND_BUNDLE } from '../../scripts/command-bundle.mjs';
import { PROJECT_ROOT } from './paths.ts';
import type { Scene } from './scene.ts';

/** In a file under `src`, text that must be there and what replaces it. */
export type Mutation = [file: string, from: string, to: string];

export const WITHOUT_STREAMING: Mutation = ['claude/hooks/payloads.ts', "  'MessageDisplay',\n", ''];

/** The command of a Tandem whose host is built with changes, so that the product needs no switches for tests. */
export async function mutant(scene: Scene, ...mutations: Mutation[]) {
  const root = join(scene.home.root, 'mutant');
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(PROJECT_ROOT, name), join(root, name), { recursive: true });
  symlinkSync(join(PROJECT_ROOT, 'node_modules'), join(root, 'node_modules'));

  const sources = new Map<string, string>();
  for (const [file, from, to] of mutations) {
    const path = join(PROJECT_ROOT, 'src', file);
    const source = sources.get(path) ?? readFileSync(path, 'utf8');
    if (!source.includes(from)) throw new Error(`${file} no longer has: ${from}`);
    sources.set(path, source.replace(from, to));
  }
  await build({
    ...COMMAND_BUNDLE,
    entryPoints: { host: join(PROJECT_ROOT, 'src/host/server/main.ts') },
    outdir: join(root, 'dist'),
    bundle: true,
    plugins: [
      {
        name: 'mutate',
        setup: ({ onLoad }) =>
          onLoad({ filter: /\.ts$/ }, ({ path }) =>
            sources.has(path) ? { contents: sources.get(path), loader: 'ts' } : undefined,
          ),
      },
    ],
  });
  return [process.execPath, join(root, 'bin/tandem.js')];
}
