import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import type { Baseline } from '../../src/web/protocol/changes.ts';
import { Workspace } from '../../src/web/server/workspace/workspace.ts';
import { commitAll, git } from '../support/git.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

function write(folder: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

function repository(files: Record<string, string>) {
  const folder = write(temporaryFolder(), files);
  commitAll(folder);
  return folder;
}

/** Each changed file as `kind path +added -removed`, with its lines or its remark. */
async function look(folder: string, baseline: Baseline = 'head') {
  const workspace = new Workspace(folder);
  const changes = await workspace.changes(baseline);
  if (changes.type !== 'git') throw new Error(changes.reason);
  const described = changes.files.map(async ({ kind, path, added, removed }) => {
    const { hunks, remark } = await workspace.fileDiff(baseline, path);
    return [`${kind} ${path} +${added} -${removed}`, remark ?? hunks.flatMap(({ lines }) => lines).join('|')];
  });
  return Object.fromEntries(await Promise.all(described));
}

const LONG_AGO = new Date(2001, 1, 1);

test('each kind of change is listed with its diff, whatever the file is called', async () => {
  const moved = 'a\nb\nc\nd\n';
  const odd = ':(glob)* "ü"\t\n.txt';
  const folder = repository({
    edited: 'one\n\ntwo',
    gone: 'x\n',
    before: moved,
    touched: 't\n',
    run: 'r\n',
    [odd]: '1\n',
    '.gitignore': 'ignored\n',
  });
  git(folder, 'mv', 'before', 'after');
  rmSync(join(folder, 'gone'));
  utimesSync(join(folder, 'touched'), LONG_AGO, LONG_AGO);
  chmodSync(join(folder, 'run'), 0o755);
  write(folder, { edited: 'one\n\n-- three\n', [odd]: '2\n', 'new/file': 'n\n', blob: '\0', ignored: 'i', empty: '' });
  expect(await look(folder)).toEqual({
    [`modified ${odd} +1 -1`]: '-1|+2',
    'renamed after +0 -0': 'No line has changed.',
    'added blob +0 -0': 'This is a binary file.',
    'modified edited +1 -1': ' one| |-two|\\ No newline at end of file|+-- three',
    'added empty +0 -0': 'This file is empty.',
    'deleted gone +0 -1': '-x',
    'added new/file +1 -0': '+n',
    'modified run +0 -0': 'Only its permissions have changed.',
  });
});

test("the branch's base is where it left main, and a repository without a commit has only new files", async () => {
  const folder = repository({ first: '1\n' });
  git(folder, 'switch', '--create', 'feature');
  commitAll(write(folder, { committed: 'c\n' }));
  git(folder, 'switch', 'main');
  commitAll(write(folder, { 'only-on-main': 'm\n' }));
  git(folder, 'switch', 'feature');
  write(folder, { first: '2\n' });
  expect(await look(folder)).toEqual({ 'modified first +1 -1': '-1|+2' });
  expect(await look(folder, 'base')).toEqual({ 'added committed +1 -0': '+c', 'modified first +1 -1': '-1|+2' });
  git(folder, 'branch', '-D', 'main');
  await expect(look(folder, 'base')).rejects.toThrow(/has left no other/);

  const unborn = write(temporaryFolder(), { staged: 's\n' });
  git(unborn, 'init');
  git(unborn, 'add', 'staged');
  expect(await look(unborn)).toEqual({ 'added staged +1 -0': '+s' });
});

test("nothing outside the session's repository is listed or read, and nothing outside its folder is found", async () => {
  const outside = write(temporaryFolder(), { secret: 'hidden\n' });
  const root = repository({ secret: 'old\n', 'app/inside': 'old\n' });
  write(root, { 'app/inside': 'new\n' });
  const folder = join(root, 'app');
  symlinkSync(join(outside, 'secret'), join(folder, 'link'));
  symlinkSync(outside, join(folder, 'door'));
  expect(await look(folder)).toEqual({
    'added app/door +0 -0': `This is a link to ${outside}`,
    'modified app/inside +1 -1': '-old|+new',
    'added app/link +0 -0': `This is a link to ${outside}/secret`,
  });
  const workspace = new Workspace(folder);
  for (const path of ['secret', join(outside, 'secret'), 'app/door/secret', ':/secret', '.'])
    await expect(workspace.fileDiff('head', path), path).rejects.toThrow(/not among the changes/);
  expect(await workspace.findFiles('secret')).toEqual([]);

  rmSync(join(root, '.git'), { recursive: true });
  expect(await new Workspace(folder).findFiles('')).toEqual(['inside']);
  expect(await workspace.changes('head')).toMatchObject({
    type: 'no-git',
    reason: expect.stringMatching(/not in a git/),
  });
  rmSync(folder, { recursive: true });
  await expect(workspace.changes('head')).rejects.toThrow(/is gone/);
});

test('no program of the repository runs, and its index is neither locked nor written', async () => {
  const inner = repository({ file: 'old\n', '.gitattributes': '* filter=inner\n' });
  const attributes = 'a filter=one diff=text\nb filter=Two.dots\nc diff=external\n';
  const folder = repository({ a: 'old\n', b: 'old\n', c: 'old\n', touched: 't\n', '.gitattributes': attributes });
  git(folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', inner, 'sub');
  commitAll(folder);
  const ran = join(temporaryFolder(), 'ran');
  const program = join(
    write(temporaryFolder(), { 'post-index-change': `#!/bin/sh\necho "$0 $*" >> ${ran}\n` }),
    'post-index-change',
  );
  chmodSync(program, 0o755);
  const keys = [
    'diff.external',
    'diff.text.textconv',
    'diff.external.command',
    'core.fsmonitor',
    'core.pager',
    'pager.diff-index',
  ];
  for (const key of [...keys, 'filter.one.clean', 'filter.one.smudge', 'filter.Two.dots.process'])
    git(folder, 'config', key, program);
  git(folder, 'config', 'filter.one.required', 'true');
  git(folder, 'config', 'core.hooksPath', dirname(program));
  git(folder, 'config', 'diff.submodule', 'diff');
  git(join(folder, 'sub'), 'config', 'filter.inner.clean', program);
  write(folder, { a: 'new\n', b: 'new\n', c: 'new\n', 'sub/file': 'new\n' });
  utimesSync(join(folder, 'touched'), LONG_AGO, LONG_AGO);
  const index = readFileSync(join(folder, '.git/index'));

  expect(await look(folder)).toEqual(
    Object.fromEntries(['a', 'b', 'c'].map((name) => [`modified ${name} +1 -1`, '-old|+new'])),
  );
  expect(await new Workspace(folder).findFiles('touch')).toEqual(['touched']);
  expect(readFileSync(join(folder, '.git/index'))).toEqual(index);

  write(folder, { '.gitattributes': 'a filter=x=y\n' });
  git(folder, 'config', 'filter.x=y.clean', program);
  await expect(look(folder)).rejects.toThrow(/cannot be turned off/);
  expect(existsSync(ran) && readFileSync(ran, 'utf8')).toBe(false);
});

test('a partial clone does not fetch what it lacks', async () => {
  const folder = write(repository({ a: 'old\n' }), { a: 'new\n' });
  const blob = git(folder, 'rev-parse', 'HEAD:a');
  rmSync(join(folder, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  const ran = join(temporaryFolder(), 'ran');
  git(folder, 'config', 'remote.origin.url', temporaryFolder());
  git(folder, 'config', 'remote.origin.promisor', 'true');
  git(folder, 'config', 'remote.origin.uploadpack', `touch ${ran};:`);
  await expect(look(folder)).rejects.toThrow(/^Git says/);
  expect(existsSync(ran)).toBe(false);
});
