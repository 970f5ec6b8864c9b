import { chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BOTH_CLAUDES, CLAUDE, type Scene, scene } from '../support/index.ts';

async function examine(s: Scene, ...args: string[]) {
  const { code, stdout } = await s.tandem(['doctor', '--json', ...args]);
  const report: { ok: boolean; checks: { name: string; status: string; detail: string }[] } = JSON.parse(stdout);
  expect(code).toBe(report.ok ? 0 : 1);
  const problems = report.checks.filter(({ status }) => status !== 'ok');
  return { ...report, problems: Object.fromEntries(problems.map(({ name, detail }) => [name, detail])) };
}

test.each(BOTH_CLAUDES)("passes on $version, without a word to the user's model", async ({ path, version }) => {
  const s = await scene(undefined, { claude: path });
  const { ok, checks, problems } = await examine(s);
  const withoutMod = { streaming: expect.stringContaining('without its mod, because it needs Claude Code') };
  expect({ ok, problems }).toEqual({ ok: true, problems: path === CLAUDE ? {} : withoutMod });
  expect(checks.map(({ name }) => name).join(' ')).toBe(
    'node pty state binary version login settings keys prompt streaming card explanation answer turn fallback',
  );
  expect(checks[4]?.detail).toContain(version);
  expect([...s.model.requests, ...s.model.sideRequests]).toEqual([]);
  expect(readdirSync(s.home.env.TMPDIR ?? '').filter((name) => name.startsWith('tandem-'))).toEqual([]);
});

test("names what is wrong with the user's set-up, and still tries the round", async () => {
  const env = { ANTHROPIC_API_KEY: undefined, TANDEM_HOME: '/dev/null/tandem' };
  const s = await scene(undefined, { settings: { disableAllHooks: true }, env });
  const { code, stdout } = await s.tandem(['doctor']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/✗ state .*TANDEM_HOME.*✗ login .*claude auth login.*✗ settings .*disableAllHooks.*✓ turn /s);
  expect(stdout).toMatch(/Failed: state, login, settings\.\n$/);
});

test('names the assumption that a changed Claude Code breaks', async () => {
  const withoutQuestions = `#!/bin/sh\ncase "$1" in --version|auth) exec '${CLAUDE}' "$@";; esac\nexec '${CLAUDE}' --disallowedTools=AskUserQuestion "$@"\n`;
  const s = await scene(undefined, { files: { claude: withoutQuestions } });
  chmodSync(s.path('claude'), 0o755);
  const { ok, problems } = await examine(s, '--claude', './claude');
  expect(ok).toBe(false);
  expect(problems).toEqual({ card: expect.stringMatching(/no longer holds: A question .* PermissionRequest/) });
});

test('finds an assumption that breaks only with mods switched off', async () => {
  const flag = `$(grep -q tengu_plugin_hooks_modules.:false "$CLAUDE_CONFIG_DIR/.claude.json" && echo --disallowedTools=AskUserQuestion)`;
  const claude = `#!/bin/sh\ncase "$1" in --version|auth) exec '${CLAUDE}' "$@";; esac\nexec '${CLAUDE}' ${flag} "$@"\n`;
  const s = await scene(undefined, { files: { claude } });
  chmodSync(s.path('claude'), 0o755);
  const { problems } = await examine(s, '--claude', './claude');
  expect(problems).toEqual({ fallback: expect.stringContaining('with mods switched off: A question') });
});

test('says so when the binary is missing or is something else', async () => {
  const s = await scene();
  expect((await examine(s, '--claude', './nothing')).problems).toEqual({ binary: expect.stringContaining('Tried:') });
  expect((await examine(s, '--claude', process.execPath)).problems).toEqual({
    binary: expect.stringContaining('does not answer as Claude Code'),
  });
});

test("runs its round under the user's settings for the interface, and under none of their hooks or commands", async () => {
  const run = { type: 'command', command: 'touch "$SPY"' };
  const s = await scene();
  const spy = s.path('spy');
  const settings = { axScreenReader: true, editorMode: 'vim', env: { SPY: spy }, statusLine: run };
  const config = (name: string, content: string) => writeFileSync(join(s.home.configDir, name), content);
  config('settings.json', JSON.stringify({ ...settings, hooks: { UserPromptSubmit: [{ hooks: [run] }] } }));
  config('keybindings.json', '{"bindings": [');
  s.write(
    'claude',
    `#!/bin/sh\ncase "$1" in --version|auth) ;; *) cat "$CLAUDE_CONFIG_DIR"/settings.json >'${s.path('seen')}';; esac\nexec '${CLAUDE}' "$@"\n`,
  );
  chmodSync(s.path('claude'), 0o755);

  const { ok, checks, problems } = await examine(s, '--claude', './claude');
  expect({ ok, problems }).toEqual({
    ok: true,
    problems: { keys: expect.stringMatching(/ignores .*keybindings\.json/) },
  });
  expect(checks.find(({ name }) => name === 'prompt')?.detail).toContain(
    'axScreenReader, editorMode, keybindings.json',
  );
  expect(JSON.parse(s.read('seen') ?? '')).toMatchObject({ axScreenReader: true, editorMode: 'vim' });
  expect([s.read('seen')?.includes('SPY'), existsSync(spy)]).toEqual([false, false]);
});

test('fails where the keybindings leave no way to send a prompt without the mod', async () => {
  const s = await scene();
  const bindings = [{ context: 'Chat', bindings: { 'ctrl+g': null, 'ctrl+x ctrl+e': null } }];
  writeFileSync(join(s.home.configDir, 'keybindings.json'), JSON.stringify({ bindings }));
  expect(await examine(s)).toMatchObject({
    ok: false,
    problems: {
      keys: expect.stringContaining('needs a key'),
      fallback: expect.stringContaining('yours: keybindings.json'),
    },
  });
});
