import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import jsTokens from 'js-tokens';
import { PROJECT_ROOT } from './paths.ts';

export interface Source {
  /** From the project's root. */
  path: string;
  /** Without comments. Types and strings stay. */
  code: string;
}

export function source(path: string, content: string): Source {
  const tokens = [...jsTokens(content, { jsx: path.endsWith('x') })];
  return { path, code: tokens.map(({ type, value }) => (type.endsWith('Comment') ? ' ' : value)).join('') };
}

/** Every script in these folders of the project, for the tests that check the code itself. */
export function sourcesIn(...folders: string[]) {
  return folders
    .flatMap((folder) =>
      readdirSync(join(PROJECT_ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`),
    )
    .filter((path) => /\.[cm]?[jt]sx?$/.test(path))
    .map((path) => source(path, readFileSync(join(PROJECT_ROOT, path), 'utf8')));
}

/** What a script imports or re-exports, types and lazy imports included. Its own files are given from the root. */
export function importsOf({ path, code }: Source) {
  return [...code.matchAll(/\b(?:from\s+|import\s+|(?:import|require)\s*\(\s*)(['"`])([^'"`\s]+)\1/g)].map(
    ([, , target = '']) => (target.startsWith('.') ? join(path, '..', target) : target),
  );
}
