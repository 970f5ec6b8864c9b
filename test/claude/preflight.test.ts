import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { splitClaudeArgs } from '../../src/claude/process/arguments.ts';
import { findObstacle, isOnboarded } from '../../src/claude/process/preflight.ts';
import { CLAUDE, scene } from '../support/index.ts';

interface Case {
  user?: object;
  project?: object;
  flag?: Record<string, unknown>;
  env?: Record<string, string>;
  args?: string[];
  obstacle?: RegExp;
}

const OFF = { disableAllHooks: true };
const ON = { disableAllHooks: false };

const CASES: Record<string, Case> = {
  "the user's disableAllHooks, which a project cannot undo": {
    user: OFF,
    project: ON,
    obstacle: /"disableAllHooks" in \S+home\/\.claude\/settings\.json .* Remove it/,
  },
  "a project's disableAllHooks": { project: OFF, obstacle: /project\/\.claude\/settings\.json/ },
  'disableAllHooks undone by --settings': { user: OFF, project: OFF, flag: ON },
  'disableAllHooks in a file that is not read': { user: OFF, args: ['--setting-sources', 'project'] },
  'allowManagedHooksOnly outside managed settings': { user: { allowManagedHooksOnly: true } },
  '--bare': { args: ['--bare'], obstacle: /--bare .* Leave it out/ },
  'safe mode': { env: { CLAUDE_CODE_SAFE_MODE: 'yes' }, obstacle: /CLAUDE_CODE_SAFE_MODE in the environment/ },
  'a variable set to 0': { env: { CLAUDE_CODE_SIMPLE: '0' } },
  'a variable in settings': { user: { env: { CLAUDE_CODE_SIMPLE: '1' } }, obstacle: /CLAUDE_CODE_SIMPLE in \// },
  'no transcript': { env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1' }, obstacle: /writing its transcript/ },
  'bypass outside a sandbox': {
    args: ['--dangerously-skip-permissions'],
    env: { IS_SANDBOX: 'true' },
    obstacle: process.getuid?.() === 0 ? /as root.*IS_SANDBOX=1/ : undefined,
  },
  'bypass in a sandbox': { args: ['--dangerously-skip-permissions'], env: { IS_SANDBOX: '1' } },
};

test.each(Object.entries(CASES))('preflight and the real Claude Code agree on %s', async (_, given) => {
  const { user, project = {}, flag = {}, env, args = [], obstacle } = given;
  const s = await scene(undefined, {
    settings: user,
    env,
    files: { '.claude/settings.json': JSON.stringify(project) },
  });
  const found = findObstacle({
    cwd: s.home.cwd,
    env: s.home.env,
    args,
    given: { ...splitClaudeArgs(args, s.home.cwd), settings: flag },
  });
  expect(found?.message).toEqual(obstacle && expect.stringMatching(obstacle));

  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'echo ran > hook' }] }] };
  await s.tandem(['-p', 'hello', '--settings', JSON.stringify({ ...flag, hooks }), ...args], { command: [CLAUDE] });
  const hasTranscript = readdirSync(s.home.configDir, { recursive: true }).some((name) =>
    /^projects.*\.jsonl$/.test(`${name}`),
  );
  expect(s.read('hook') !== undefined && hasTranscript).toBe(!obstacle);
});

test('a first run is told from a finished one', async () => {
  expect(isOnboarded((await scene()).home.env)).toBe(true);
  expect(isOnboarded((await scene(undefined, { onboarded: false })).home.env)).toBe(false);
});
