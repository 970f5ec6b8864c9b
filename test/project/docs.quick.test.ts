import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type Token } from 'marked';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { PROJECT_ROOT } from '../support/paths.ts';

const read = (path: string) => readFileSync(join(PROJECT_ROOT, path), 'utf8');
const exists = (path: string) => existsSync(join(PROJECT_ROOT, path));
const pathsIn = (folder: string) =>
  readdirSync(join(PROJECT_ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`);

const DOCS = pathsIn('docs').filter((path) => path.endsWith('.md'));
const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'SECURITY.md', 'fixtures/README.md', ...DOCS];
const SCRIPTS = ['bin', 'scripts', 'src', 'test'].flatMap(pathsIn).filter((path) => /\.[cm]?[jt]sx?$/.test(path));
/** Files that a page has its reader make. */
const READERS_OWN = ['example.test.mjs', 'probe.test.ts'];

function tokensOf(markdown: string) {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}

/** As GitHub makes them. */
function anchorsOf(markdown: string) {
  const headings: string[] = tokensOf(markdown).flatMap((token) => (token.type === 'heading' ? [token.text] : []));
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf(page: string, markdown: string) {
  return tokensOf(markdown)
    .flatMap((token): string[] => (token.type === 'link' || token.type === 'image' ? [token.href] : []))
    .filter((href) => !/^\w+:/.test(href))
    .map((href) => {
      const [file, anchor] = href.split('#');
      return { href, anchor, path: file ? join(page, '..', file) : page };
    });
}

/** The links, paths, file names and npm scripts of a page that lead nowhere. */
function deadEnds(page: string, markdown: string) {
  const links = linksOf(page, markdown).filter(
    ({ path, anchor }) => !exists(path) || (anchor && !anchorsOf(read(path)).includes(anchor)),
  );
  const paths = markdown.match(/(?<=[`\s])(?:src|test|scripts|fixtures|\.ci|\.github)\/[\w./-]*\w/g) ?? [];
  const names = markdown.match(/(?<=`)[\w./-]+\.(?:tsx?|mjs)(?=`)/g) ?? [];
  const isScript = (name: string) => [...SCRIPTS, ...READERS_OWN].some((path) => `/${path}`.endsWith(`/${name}`));
  const commands = markdown.match(/(?<=npm run )[\w:]+/g) ?? [];
  return [
    ...new Set([
      ...links.map(({ href }) => href),
      ...paths.filter((path) => !exists(path)),
      ...names.filter((name) => !isScript(name) && !exists(name)),
      ...commands.filter((command) => !(command in manifest.scripts)),
    ]),
  ];
}

test('every link, anchor, source path and npm script in the docs exists', () => {
  expect(PAGES.flatMap((page) => deadEnds(page, read(page)).map((end) => `${page}: ${end}`))).toEqual([]);
});

test('links lead from the README to every page', () => {
  const reached = new Set(['README.md']);
  for (const page of reached)
    for (const { path } of linksOf(page, read(page))) if (path.endsWith('.md')) reached.add(path);
  expect(PAGES.filter((page) => !reached.has(page))).toEqual([]);
});

test('every page that the code names exists', () => {
  const named = SCRIPTS.flatMap((path) => read(path).match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  expect(named).toContain('docs/reference/commands.md');
  expect(named.filter((path) => !exists(path))).toEqual([]);
});

test.each([
  ['a link', '| a |\n| - |\n| [b](gone.md) |'],
  ['an image', '![a](gone.png)'],
  ['an anchor', '[a](README.md#gone)'],
  ['a path', 'See `src/gone`.'],
  ['a path in a command', '```sh\nnpx vitest run test/gone.test.ts\n```'],
  ['a file name', 'See `gone.ts`.'],
  ['an npm script', 'Use `npm run gone`.'],
])('the check catches %s that leads nowhere', (_, markdown) => {
  expect(deadEnds('README.md', markdown)).toHaveLength(1);
});
