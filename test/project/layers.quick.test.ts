import { expect, test } from 'vitest';
import { importsOf, type Source, source, sourcesIn } from '../support/sources.ts';

/** A folder of `src` imports only from itself and from rows above its own. */
const ROWS = [
  ['lib'],
  ['model'],
  ['claude'],
  ['store'],
  ['session'],
  ['host'],
  ['acp', 'terminal', 'web'],
  ['testing'],
  ['cli'],
];

function rowOf(path: string) {
  const [top, folder = ''] = path.split('/');
  const row = top === 'src' ? ROWS.findIndex((folders) => folders.includes(folder)) : -1;
  return row < 0 ? undefined : { folder, row };
}

function breaches(file: Source) {
  const importer = rowOf(file.path);
  if (!importer) return [`${file.path} is in no layer`];
  return importsOf(file)
    .filter((target) => {
      if (/agent-?client-?protocol/.test(target)) return importer.folder !== 'acp';
      if (!/^(src|test|fixtures)\//.test(target)) return false;
      const imported = rowOf(target);
      return !imported || (imported.folder !== importer.folder && imported.row >= importer.row);
    })
    .map((target) => `${file.path} imports ${target}`);
}

test('each folder of src imports only from the rows above it, and only acp knows ACP', () => {
  const files = sourcesIn('src');
  expect(files.flatMap(importsOf)).toContain('src/lib/errors.ts');
  expect(files.flatMap(breaches)).toEqual([]);
});

test.each([
  ['a lower row', 'src/claude/a.ts', "import { Feed } from '../session/feed.ts';"],
  ['a type from a lower row', 'src/model/a.ts', "import type { Viewer } from '../host/viewer.ts';"],
  ['another viewer, lazily', 'src/web/page/a.tsx', "await import('../../terminal/chat.ts');"],
  ['a lower row, to export it', 'src/lib/a.ts', "export * from '../model/cards.ts';"],
  ['ACP outside acp', 'src/session/a.ts', "import { agent } from '@agentclientprotocol/sdk';"],
  ['the tests', 'src/cli/a.ts', "import '../support/index.ts';"],
  ['nothing, in a folder of no row', 'src/misc/a.ts', ''],
])('the check catches a file that imports %s', (_, path, code) => {
  expect(breaches(source(path, code))).toHaveLength(1);
});
