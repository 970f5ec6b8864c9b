import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HTTP_HOOKS } from '../../src/claude/hooks/payloads.ts';
import { importsOf, type Source, source, sourcesIn } from '../support/sources.ts';

const FILES = sourcesIn('src');

/**
 * The parts of each folder, lowest first. A part imports only from itself and from those before it, and parts that are
 * joined by `+` do not import each other. `*` is the folder's own files, but for those that are named.
 */
const ORDER: Record<string, string> = {
  src: 'lib model claude store session host acp+terminal+web testing cli',
  'src/lib': '* git',
  'src/model': '* replies',
  'src/claude': 'timing.ts install screen+tools keyboard+transcript hooks process stream inferred+mod+waits run',
  'src/claude/mod': 'protocol.ts *+module',
  'src/claude/transcript': 'file decode *',
  'src/session': 'state turn control asking *',
  'src/host': '* client+server',
  'src/acp': 'account.ts client.ts+errors.ts updates cards paseo+sessions *',
  'src/terminal': 'tty cards sessions attach+chat+completion+doctor+permit background',
  'src/web': '*+protocol page+server',
  'src/web/server': 'http push+workspace sessions home *',
  'src/web/page': 'state remote controls+push+terminal content cards+changes+composer chat+home pane *',
  'src/testing': 'model+scratch-home.ts driver+trials *',
};

/** About a dozen fit in one glance. */
const MAX_FILES = 13;

/** The part of `folder` that holds a file, and its rank there, or -1. */
function placeIn(folder: string, path: string) {
  const ranks = (ORDER[folder] ?? '*').split(' ').map((rank) => rank.split('+'));
  const [name = '', ...deeper] = path.slice(folder.length + 1).split('/');
  const part = deeper.length > 0 || ranks.flat().includes(name) ? name : '*';
  return { part, rank: ranks.findIndex((parts) => parts.includes(part)) };
}

/** The folders around a file, innermost first. */
function foldersOf(path: string): string[] {
  return dirname(path) === '.' ? [] : [dirname(path), ...foldersOf(dirname(path))];
}

function mayImport(path: string, target: string) {
  if (/agent-?client-?protocol/.test(target)) return /^src\/acp\//.test(path);
  if (/^(test|fixtures)\//.test(target)) return false;
  const folder = foldersOf(path).find((around) => target.startsWith(`${around}/`));
  if (!folder) return true;
  const [importer, imported] = [placeIn(folder, path), placeIn(folder, target)];
  return importer.part === imported.part || (imported.rank >= 0 && imported.rank < importer.rank);
}

function breaches(file: Source) {
  const unordered = foldersOf(file.path).find((folder) => placeIn(folder, file.path).rank < 0);
  if (unordered) return [`${file.path} has no place in the order of ${unordered}`];
  return importsOf(file)
    .filter((target) => !mayImport(file.path, target))
    .map((target) => `${file.path} imports ${target}`);
}

function circles(files: Source[]) {
  const unvisited = new Map(files.map((file) => [file.path, importsOf(file)]));
  const visit = (path: string, trail: string[]): string[] => {
    if (trail.includes(path)) return [[...trail.slice(trail.indexOf(path)), path].join(' > ')];
    const targets = unvisited.get(path) ?? [];
    unvisited.delete(path);
    return targets.flatMap((target) => visit(target, [...trail, path]));
  };
  return files.flatMap(({ path }) => visit(path, []));
}

function crowded(paths: string[]) {
  const folders = paths.map((path) => dirname(path));
  return [...new Set(folders)].filter((folder) => folders.filter((other) => other === folder).length > MAX_FILES);
}

describe('the order of folders', () => {
  test('holds at every depth, and only acp knows ACP', () => {
    expect(FILES.flatMap(importsOf)).toContain('src/lib/errors.ts');
    expect(FILES.flatMap(breaches)).toEqual([]);
  });

  test.each([
    ['a later folder', 'src/claude/tools/a.ts', '../../session/session.ts'],
    ['a later inner folder', 'src/session/turn/a.ts', '../asking/cards.ts'],
    ['the file that wires its folder', 'src/session/asking/a.ts', '../session.ts'],
    ['another viewer', 'src/web/page/a.tsx', '../../terminal/chat/chat.ts'],
    ['a folder of the same rank', 'src/host/client/a.ts', '../server/server.ts'],
    ['ACP outside acp', 'src/session/a.ts', '@agentclientprotocol/sdk'],
    ['the tests', 'src/cli/a.ts', '../../test/support/index.ts'],
    ['anything, from a folder of no rank', 'src/misc/a.ts', 'node:fs'],
    ['anything, from an inner folder of no rank', 'src/store/misc/a.ts', 'node:fs'],
  ])('is broken by importing %s', (_, path, target) => {
    for (const form of ['import { a } from @', 'import type { A } from @', 'await import(@)', 'export * from @'])
      expect(breaches(source(path, form.replace('@', `'${target}'`))), form).toHaveLength(1);
  });
});

test('no files import each other in a circle, not even for a type', () => {
  const importing = (name: string, next: string) => source(`src/${name}`, `import type { A } from "./${next}";`);
  const ring = [importing('a', 'b'), importing('b', 'c'), importing('c', 'b')];
  expect(circles(ring)).toEqual(['src/b > src/c > src/b']);
  expect(circles(FILES)).toEqual([]);
});

test(`no folder has more than ${MAX_FILES} files`, () => {
  expect(crowded(Array.from({ length: MAX_FILES + 1 }, (_, index) => `src/a/${index}.ts`))).toEqual(['src/a']);
  expect(crowded(FILES.map(({ path }) => path))).toEqual([]);
});

describe("Claude Code's own words", () => {
  const TOOLS = `Agent AskUserQuestion Bash Edit EnterPlanMode EnterWorktree ExitPlanMode Glob Grep MultiEdit
    NotebookEdit Read Skill Task TaskCreate TaskStop TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Workflow Write`;
  const NAMES = [...TOOLS.split(/\s+/), ...HTTP_HOOKS, 'SessionStart', 'SessionEnd', 'SubagentStop'];
  const isCompound = (name: string) => /.[A-Z]/.test(name);
  const WORDS = new RegExp(
    [
      `(?<![A-Za-z])(${NAMES.filter(isCompound).join('|')})(?![A-Za-z])`,
      // A name such as `Stop` is also a button's label, so it counts only where code tests for it.
      `(===|!==|\\bcase|\\.includes\\(|HookOf<)\\s*'(${NAMES.filter((name) => !isCompound(name)).join('|')})'`,
      `'(input needed|permission prompt|dialog open)'|\\.waitingFor\\b|\\.status\\??\\.status\\b`,
      `\\b(hook_event_name|hookSpecificOutput|permissionDecision)\\b`,
    ].join('|'),
    'g',
  );
  const wordsIn = ({ path, code }: Source) =>
    /^src\/(claude|testing)\//.test(path) ? [] : [...new Set(code.match(WORDS))].map((word) => `${path}: ${word}`);

  test('stay in src/claude and src/testing', () => {
    expect(FILES.flatMap(wordsIn)).toEqual([]);
  });

  test.each([
    ["name === 'Bash'", 1],
    ['/^mcp__.*__AskUserQuestion$/', 1],
    ["switch (event) { case 'Stop': }", 1],
    ['const handlers = { PreToolUse() {} };', 1],
    ["reason === 'input needed'", 1],
    ["// PreToolUse comes first.\nconst label = 'Stop';", 0],
  ])('in %j are found %d times', (code, count) => {
    expect(wordsIn(source('src/session/a.ts', code))).toHaveLength(count);
  });
});
