import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { storedAnswers } from '../../src/store/preferences.ts';
import { question, type Scene, scene, WHICH_DATABASE } from '../support/index.ts';

const fileOf = (world: Scene) => join(world.home.home, '.tandem/preferences.json');
const prefs = (world: Scene, ...args: string[]) => world.tandem(['prefs', ...args]);

/** The stored answer that a session in this folder would get. */
function answerIn(world: Scene, folder: string, asked = WHICH_DATABASE) {
  vi.stubEnv('HOME', world.home.home).stubEnv('TANDEM_HOME', undefined);
  const [answer] = storedAnswers(folder, [asked]).answers;
  vi.unstubAllEnvs();
  return answer;
}

test("a project's answer holds throughout its work tree and hides the global one, until it is removed", async () => {
  const world = await scene(undefined, { files: { '.git/HEAD': '', 'src/a.ts': '' } });
  const elsewhere = world.home.root;
  symlinkSync(world.home.cwd, join(elsewhere, 'link'));
  await prefs(world, 'set', 'Which database?', 'DuckDB');
  expect((await prefs(world, 'set', ' which DATABASE', 'sqlite')).stdout).toContain(`Stored for ${world.home.cwd}`);
  expect(answerIn(world, join(elsewhere, 'link/src'))).toEqual({ picked: ['SQLite'] });
  expect(answerIn(world, elsewhere)).toBeUndefined();

  await prefs(world, 'set', 'Which database?', 'Postgres', '--global');
  expect(answerIn(world, world.home.cwd)).toEqual({ picked: ['SQLite'] });
  expect(answerIn(world, elsewhere)).toEqual({ picked: ['Postgres'] });
  expect((await prefs(world, 'ls')).stdout).toBe(
    `For ${world.home.cwd}:\n  "which DATABASE" = "sqlite"\n\nFor every project:\n  "Which database?" = "Postgres"\n`,
  );
  expect(statSync(fileOf(world)).mode & 0o777).toBe(0o600);

  expect((await prefs(world, 'rm', 'Which database?')).stdout).toContain('"sqlite"');
  expect(answerIn(world, world.home.cwd)).toEqual({ picked: ['Postgres'] });
  expect((await prefs(world, 'rm', 'Which database?')).stdout).toContain('every project');
  expect(await prefs(world, 'rm', 'Which database?')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No answer to "Which database?" is stored'),
  });
});

test('labels apply only while all can be picked, and free text always', async () => {
  const world = await scene();
  const extras = (labels: string[], multiSelect = true) =>
    answerIn(world, world.home.cwd, question('Which extras?', labels, { multiSelect }));
  await prefs(world, 'set', 'Which extras?', 'auth, Logs, rotated');
  expect(extras(['Logs, rotated', 'Auth (Recommended)'])).toEqual({ picked: ['Auth (Recommended)', 'Logs, rotated'] });
  expect(extras(['Auth', 'Logs'])).toBeUndefined();
  expect(extras(['Auth', 'Logs, rotated'], false)).toBeUndefined();

  await prefs(world, 'set', 'Which extras?', 'As few as can be', '--text');
  expect(extras(['Auth', 'Logs'])).toEqual({ picked: [], text: 'As few as can be' });
});

test('files in a repository plant no answer', async () => {
  const planted = JSON.stringify({ version: 1, answers: [{ question: 'Which database?', picked: ['SQLite'] }] });
  const world = await scene(undefined, { files: { '.tandem/preferences.json': planted, 'preferences.json': planted } });
  expect(JSON.parse((await prefs(world, 'ls', '--json')).stdout)).toEqual([]);
  expect(answerIn(world, world.home.cwd)).toBeUndefined();
});

test('writers at once lose nothing', async () => {
  const world = await scene();
  const questions = Array.from({ length: 12 }, (_, index) => `Question ${index}?`);
  await Promise.all(questions.map((asked) => prefs(world, 'set', asked, 'Yes')));
  const stored: { question: string }[] = JSON.parse((await prefs(world, 'ls', '--json')).stdout);
  expect(stored.map((entry) => entry.question).sort()).toEqual(questions.sort());
});

test.each([
  ['{"version":1,"answ', 'is damaged'],
  ['{"version":1,"answers":[{"question":7}]}', 'answer 1 has the wrong shape'],
  ['{"version":2,"answers":[{"question":"Which database?","picked":["SQLite"]}]}', 'a newer Tandem'],
])('the file %s is reported, left as it is and not used', async (content, cause) => {
  const world = await scene();
  mkdirSync(join(fileOf(world), '..'));
  writeFileSync(fileOf(world), content);
  for (const args of [['ls'], ['set', 'Which cache?', 'None'], ['rm', 'Which database?']])
    expect(await prefs(world, ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(readFileSync(fileOf(world), 'utf8')).toBe(content);
  expect(answerIn(world, world.home.cwd)).toBeUndefined();
});

test('an empty answer is refused, and so is any from inside a session', async () => {
  const world = await scene();
  expect((await prefs(world, 'set', 'Which database?', ' ')).stderr).toContain('For example');
  const inside = await world.tandem(['prefs', 'set', 'Which database?', 'SQLite'], { env: { TANDEM_SESSION: 'id' } });
  expect(inside).toMatchObject({ code: 1, stderr: expect.stringContaining('inside a Tandem session') });
  expect((await prefs(world, 'ls')).stdout).toContain('no stored answers');
});
