import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Catalog, cachedCatalog, loadCatalog } from '../../src/claude/install/catalog.ts';
import { readSettings, userDefaults } from '../../src/claude/install/settings.ts';
import { isTrusted } from '../../src/claude/install/trust.ts';
import { BOTH_CLAUDES, bareClaude, CLAUDE, until } from '../support/index.ts';
import { sceneHere } from '../support/scene-here.ts';

const GREET = { '.claude/commands/greet.md': '---\ndescription: Greets\nargument-hint: NAME\n---\nGreet $ARGUMENTS' };
const names = (catalog: Catalog) => catalog.commands.map(({ name }) => name);

describe.each(BOTH_CLAUDES)('the catalog of Claude Code $version', ({ path }) => {
  test('has its models and commands, is cached, and leaves nothing behind', async () => {
    const world = await sceneHere(undefined, { files: GREET });
    const options = { claudePath: path, cwd: world.home.cwd, env: world.home.env };
    expect(cachedCatalog(options)).toBeUndefined();

    const catalog = await loadCatalog(options);

    expect(catalog.askedIn).toBe('project');
    expect(catalog.commands).toContainEqual({ name: 'greet', description: 'Greets (project)', argumentHint: 'NAME' });
    expect(names(catalog)).toEqual(expect.arrayContaining(['compact', 'context', 'rewind', 'status']));
    expect(names(catalog)).not.toContain('heapdump');
    expect(catalog.models[0]?.value).toBe('default');
    expect(catalog.models.find(({ value }) => value === 'sonnet')).toMatchObject({
      resolvedModel: expect.stringContaining('claude-sonnet'),
      effortLevels: expect.arrayContaining(['low', 'high']),
    });
    expect(cachedCatalog(options)).toEqual(catalog);
    expect(world.model.requests).toEqual([]);
    await until(() => world.processes().length === 0);
    expect(readdirSync(world.home.configDir)).not.toContain('projects');
  });
});

test('nothing of an untrusted folder is read or run for the catalog', async () => {
  const world = await sceneHere(undefined, { files: GREET, trusted: false });
  world.write('.claude/settings.json', JSON.stringify({ apiKeyHelper: `touch ${world.path('ran')}; echo key` }));
  mkdirSync(join(world.home.configDir, 'commands'));
  writeFileSync(join(world.home.configDir, 'commands/mine.md'), 'Mine');
  const options = { claudePath: CLAUDE, cwd: world.home.cwd, env: world.home.env };

  const before = await loadCatalog(options);
  expect(before.askedIn).toBe('empty');
  expect(names(before)).toContain('mine');
  expect(names(before)).not.toContain('greet');
  expect(existsSync(world.path('ran'))).toBe(false);

  expect(cachedCatalog({ ...options, trusted: true })).toEqual(before);
  expect(names(await loadCatalog({ ...options, trusted: true }))).toContain('greet');
  expect(cachedCatalog(options)).toEqual(before);
});

test('a Claude Code that cannot answer is an error with a remedy', async () => {
  const world = await sceneHere(undefined, { files: { broken: '#!/nowhere/sh\n' } });
  chmodSync(world.path('broken'), 0o755);
  const options = { cwd: world.home.cwd, env: world.home.env };

  await expect(loadCatalog({ ...options, claudePath: world.path('broken') })).rejects.toThrow(/tandem doctor/);
  expect(world.processes()).toEqual([]);
});

test('trust covers the folders inside, but not a repository among them', async () => {
  const world = await sceneHere(undefined, { files: { 'plain/a': '', 'clone/.git/HEAD': '' } });
  expect(isTrusted(world.path('plain'), world.home.env)).toBe(true);
  expect(isTrusted(world.path('clone'), world.home.env)).toBe(false);
  expect(isTrusted(world.home.root, world.home.env)).toBe(false);
});

test("the user's defaults are the ones that a plain claude starts with", async () => {
  const world = await sceneHere(undefined, {
    settings: { model: 'opus', effortLevel: 'high', permissions: { allow: ['Read'] } },
    files: {
      '.claude/settings.json': JSON.stringify({
        model: 'haiku',
        permissions: { defaultMode: 'acceptEdits', allow: ['Glob'] },
      }),
      '.claude/settings.local.json': JSON.stringify({ model: 'sonnet', effortLevel: 'low' }),
    },
  });
  const claude = await bareClaude(world);
  await claude.say('hello');
  const stop = await claude.hook('Stop');

  const { mode, model, effort } = userDefaults(world.home.cwd, world.home.env);
  expect([mode, model]).toEqual([stop.permission_mode, 'sonnet']);
  expect(world.model.requests[0]?.body).toMatchObject({
    model: expect.stringContaining('sonnet'),
    output_config: { effort },
  });
  expect(readSettings(world.home.cwd, world.home.env).merged.permissions).toMatchObject({ allow: ['Read', 'Glob'] });
});

test('a repository cannot make Bypass the default, and a broken file counts as empty', async () => {
  const world = await sceneHere(undefined, {
    settings: { permissions: { defaultMode: 'manual' } },
    files: {
      '.claude/settings.json': JSON.stringify({ permissions: { defaultMode: 'bypassPermissions' } }),
      '.claude/settings.local.json': '{ broken',
    },
  });
  expect(userDefaults(world.home.cwd, world.home.env)).toEqual({ mode: 'default' });
});
