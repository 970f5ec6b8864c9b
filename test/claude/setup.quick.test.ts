import { describe, expect, test } from 'vitest';
import { configVariableFor, providerChanges, providerOf } from '../../src/claude/process/account.ts';
import { goOnWith, setupOf, withAbsolutePaths } from '../../src/claude/process/setup.ts';
import type { SessionSpec } from '../../src/model/session.ts';

const SECRET = 'hunter2hunter2';
const spec = (claudeArgs: string[], more: Partial<SessionSpec> = {}): SessionSpec => ({
  ...{ id: 'id', cwd: '/', start: 'now', keepAlive: false, trust: false, questions: 'auto' },
  claudeArgs,
  ...more,
});
const resumed = (first: string[], ...next: Parameters<typeof spec>) => goOnWith(setupOf(spec(first)), spec(...next));
const servers = (server: object) => JSON.stringify({ mcpServers: { plain: { command: 'plain' }, server } });

describe('no secret is stored, and what that leaves out is named', () => {
  test.each([
    ['--settings', JSON.stringify({ env: { PLAIN_NAME: SECRET } }), /PLAIN_NAME/],
    ['--settings', JSON.stringify({ apiKeyHelper: `echo sk-ant-${SECRET}` }), /apiKeyHelper/],
    ['--mcp-config', servers({ command: 'a', env: { A: SECRET } }), /"server"/],
    ['--mcp-config', servers({ url: 'https://a.test', headers: { A: SECRET } }), /"server"/],
    ['--mcp-config', servers({ url: `https://a.test/?k=${SECRET}` }), /"server"/],
    ['--mcp-config', servers({ command: 'a', args: [`postgres://ada:${SECRET}@db`] }), /"server"/],
    ['--mcp-config', servers({ command: 'a', args: ['--api-key', SECRET] }), /"server"/],
    ['--plugin-url', `https://a.test/p.zip?t=${SECRET}`, /--plugin-url/],
  ])('in %s %s', (flag, value, named) => {
    expect(JSON.stringify(setupOf(spec([flag, value])))).not.toContain(SECRET);
    expect(resumed([flag, value], []).leftOut).toMatchObject([{ what: expect.stringMatching(named) }]);
    expect(resumed([flag, value], [flag, value], { hasStandingArgs: true })).toMatchObject({
      leftOut: [],
      spec: { claudeArgs: [flag, value] },
    });
  });

  test("in an editor's servers and variables", () => {
    const server = { type: 'stdio' as const, command: 'a', args: [SECRET], env: {} };
    const setup = setupOf(spec([], { mcpServers: { tracker: server }, env: { COLOUR: SECRET } }));
    expect(JSON.stringify(setup)).not.toContain(SECRET);
    expect(JSON.stringify(setup.leftOut)).toMatch(/tracker.*COLOUR/);
  });

  test('but rules stay, whatever they name, and a lost hook counts as a lost guard', () => {
    const permissions = { deny: ['Bash(echo token=abcdefgh)'] };
    const hooks = { PreToolUse: [{ hooks: [{ type: 'http', url: 'http://a.test', headers: { A: SECRET } }] }] };
    expect(resumed(['--settings', JSON.stringify({ permissions, hooks })], [])).toMatchObject({
      spec: { claudeArgs: [`--settings=${JSON.stringify({ permissions })}`] },
      leftOut: [{ isGuard: true }],
    });
  });
});

test("a flag holds until it is given again, and an editor's standing ones lift no limit", () => {
  const first = ['--disallowed-tools', 'Bash', 'Edit', '--tools', 'Read', '--restricted', '--name', 'a', 'prompt'];
  const next = ['--disallowedTools', 'Write', '--tools', 'default'];
  expect(resumed(first, []).spec.claudeArgs).toEqual(first.slice(0, 6));
  expect(resumed(first, next).spec.claudeArgs).toEqual(['--restricted', ...next]);
  expect(resumed(first, next, { hasStandingArgs: true }).spec.claudeArgs).toEqual([
    ...first.slice(0, 6),
    ...next.slice(0, 2),
  ]);
});

test('paths are stored so that they mean the same from any folder', () => {
  expect(withAbsolutePaths(['--add-dir', 'a', '/b', '--settings', '{}', '--', '-x'], '/c')).toEqual([
    ...['--add-dir=/c/a', '--add-dir=/b', '--settings={}', '--', '-x'],
  ]);
});

test('a provider differs by its switch and its host, and not by how they are spelt', () => {
  const changes = (before: object, now: object) => providerChanges(providerOf({ ...before }), providerOf({ ...now }));
  expect(changes({ CLAUDE_CODE_USE_BEDROCK: '1' }, { CLAUDE_CODE_USE_BEDROCK: '0' })).toEqual([
    'CLAUDE_CODE_USE_BEDROCK',
  ]);
  expect(changes({ CLAUDE_CODE_USE_VERTEX: '1' }, { CLAUDE_CODE_USE_VERTEX: 'true', AWS_PROFILE: 'a' })).toEqual([]);
  expect(changes({ ANTHROPIC_BASE_URL: 'https://a.test' }, { ANTHROPIC_BASE_URL: 'https://a.test/' })).toEqual([]);
  expect(changes({ ANTHROPIC_BASE_URL: 'https://a.test' }, {})).toEqual(['ANTHROPIC_BASE_URL']);
});

test("a conversation of the usual account does not go to the shell's other one", () => {
  const env = { HOME: '/h', CLAUDE_CONFIG_DIR: '/h/work' };
  expect(configVariableFor('/h/.claude', undefined, env)).toBeUndefined();
  expect(configVariableFor('/h/.claude', providerOf({ CLAUDE_CONFIG_DIR: '/h/.claude' }), env)).toBe('/h/.claude');
});
