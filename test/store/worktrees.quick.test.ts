import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isTrusted } from '../../src/claude/install/trust.ts';
import { newWorktreeName } from '../../src/claude/install/worktree.ts';
import { branchOf, inMainCheckout, inWorktrees } from '../../src/lib/git/repository.ts';
import { forgetAnswer, rememberAnswers, storedAnswers } from '../../src/store/preferences.ts';
import { updatePreferences } from '../../src/store/preferences-file.ts';
import { git, makeRepository } from '../support/shell.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

function repositoryWithWorktree() {
  const root = temporaryFolder();
  const [main, beside] = [join(root, 'main'), join(root, 'beside')];
  mkdirSync(main);
  makeRepository(main);
  git(main, 'worktree', 'add', beside, '-b', 'feature/a');
  for (const name of ['HOME', 'TANDEM_HOME', 'CLAUDE_CONFIG_DIR']) vi.stubEnv(name, root);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { root, main, beside };
}

test('a worktree has its own branch, and its folders map to those of its repository', () => {
  const { root, main, beside } = repositoryWithWorktree();
  expect([main, beside, root, join(main, 'gone')].map(branchOf)).toEqual(['main', 'feature/a', undefined, undefined]);
  expect([inMainCheckout(join(beside, 'src')), ...inWorktrees(join(main, 'src'))]).toEqual([
    join(main, 'src'),
    join(beside, 'src'),
  ]);
  git(beside, 'checkout', '--detach');
  expect(branchOf(beside)).toBeUndefined();
});

test("a worktree has its repository's trust, but a folder that only claims to be one has not", () => {
  const { root, main, beside } = repositoryWithWorktree();
  expect(isTrusted(beside, process.env)).toBe(false);
  writeFileSync(join(root, '.claude.json'), JSON.stringify({ projects: { [main]: { hasTrustDialogAccepted: true } } }));
  const copy = join(root, 'copy');
  mkdirSync(copy);
  writeFileSync(join(copy, '.git'), readFileSync(join(beside, '.git')));
  expect([beside, copy].map((folder) => isTrusted(folder, process.env))).toEqual([true, false]);
});

test('an answer that an earlier release stored for a worktree holds there, until a new one replaces it', async () => {
  const { main, beside } = repositoryWithWorktree();
  const question = { question: 'Which port?', header: '', multiSelect: false, options: [] };
  const answerIn = (cwd: string) => storedAnswers(cwd, [question]).answers[0]?.text;
  await updatePreferences(() => [{ question: 'Which port?', picked: [], text: '1', project: beside }]);
  expect([beside, main].map(answerIn)).toEqual(['1', undefined]);
  await rememberAnswers({ cwd: beside, scope: 'project', questions: [question], answers: [{ picked: [], text: '2' }] });
  expect([beside, main].map(answerIn)).toEqual(['2', '2']);
  await forgetAnswer(beside, 'Which port?');
  expect([beside, main].map(answerIn)).toEqual([undefined, undefined]);
});

test("a new worktree's name is a plain word, and never that of a branch which is left from another", () => {
  const { main } = repositoryWithWorktree();
  git(main, 'branch', 'worktree-old');
  const nameFor = (name?: string) => newWorktreeName({ id: '3f2a0000-0000-4000-8000-000000000001', cwd: main, name });
  expect(['../../Fix: Café!', '修正', undefined, 'old'].map(nameFor)).toEqual([
    'fix-cafe',
    '3f2a0000',
    '3f2a0000',
    'old-3f2a0000',
  ]);
  // Another session's name may differ only in what is left out, and its worktree may not be there yet.
  expect(['fix 登录', `${'a'.repeat(40)} one`].map(nameFor)).toEqual(['fix-3f2a0000', `${'a'.repeat(40)}-3f2a0000`]);
});
